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
        "click>=8",
        "mcap",
        "numba>=0.55",
        "numpy>=1.21",
        "opencv-python-headless>=4.5",
        "pillow",
        "pyyaml",
        "rosbags>=0.10",
        "scikit-learn",
        "scipy>=1.8",
        "tabulate",
        "threadpoolctl",
        "tqdm",
    ],
    extras_require={"test": ["pycocotools", "pytest"]},
    entry_points={
        "console_scripts": [
            "spor = spor_ros.cli:spor",
            "detector = spor_ros.ros.main:detector",
            "trainer = spor_ros.ros.main:trainer",
        ],
    },
)
