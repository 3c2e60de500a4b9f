"""What twenty connected machines cost the window."""

from benchmarks.remote import main

if __name__ == "__main__":
    main("many")
