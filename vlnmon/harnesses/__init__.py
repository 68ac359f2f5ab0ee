"""What each harness is and accepts. The adapters that play them are in `driver/harnesses/`."""
