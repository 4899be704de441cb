from glob import glob

from setuptools import find_packages, setup

setup(
    name="spor_ros",
    version="0.2.0",
    description="Show a robot a plain object, and it finds it in every frame, on one CPU core.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["spor_ros", "spor_ros.*"]),
    package_data={"spor_ros": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/spor_ros"]),
        ("share/spor_ros", ["package.xml"]),
        ("share/spor_ros/config", glob("config/*")),
        ("share/spor_ros/hooks", glob("hooks/*")),
        ("share/spor_ros/launch", glob("launch/*.launch.py")),
        *[(f"share/spor_ros/{folder}", glob(f"{folder}*.*")) for folder in glob("models/*/")],
    ],
    install_requires=[
        "click>=8.0.3",
        "lz4",
        "mcap>=1.0",
        "numba>=0.55,!=0.58.0",  # 0.58.0 claims NumPy 1.21, and then refuses it
        "numpy>=1.21.5",
        "opencv-python-headless>=4.5.4.60",
        "pillow>=9.0.1",
        "pyyaml>=5.4.1",
        "rosbags>=0.11.0",
        "scikit-learn>=0.23.2",
        "scipy>=1.8.0",
        "tabulate>=0.8.9",
        "threadpoolctl>=3.1.0",
        "tqdm>=4.57.0",
        "zstandard",
    ],
    extras_require={
        "test": ["pycocotools", "pytest"],
        "verifier": [
            "huggingface_hub<1",  # later ones bring an anyio that breaks Humble's pytest, and replace click
            "onnx>=1.17",
            "onnxruntime>=1.12",  # the last for Humble's NumPy
            "safetensors",
        ],
    },
    entry_points={
        "console_scripts": [
            "spor = spor_ros.cli:spor",
            "detector = spor_ros.ros.main:detector",
            "trainer = spor_ros.ros.main:trainer",
        ],
    },
)
