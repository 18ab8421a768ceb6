"""`python -m upliftstudy`."""

from upliftstudy.cli import main

if __name__ == "__main__":
    main()
