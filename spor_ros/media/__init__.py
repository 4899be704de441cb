"""Pictures in and out: files, videos, bags, image messages and drawing."""
