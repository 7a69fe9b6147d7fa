"""What files of earlier releases lack. Nothing else asks which release a file is from."""
