"""What made the demo world's episodes and floors. They write into a clone, and the product never runs them."""
