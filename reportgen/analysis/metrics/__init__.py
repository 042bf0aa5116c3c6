"""What is measured on classes and scores."""
