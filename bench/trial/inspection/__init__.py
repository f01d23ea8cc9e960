"""Look at what a model does with one image. `image.inspect_image` is the entry point."""
