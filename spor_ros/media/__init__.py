"""Pictures in and out: files, image messages and drawing."""
