"""What `./run` calls. None of it ships in the plugin."""
