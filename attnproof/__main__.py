"""``python -m attnproof``, and the ``attnproof`` script."""

import sys


def main() -> None:
    try:
        from attnproof import cli

        cli.main()
    except KeyboardInterrupt:  # while the command line was still loading
        print("error: interrupted", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
