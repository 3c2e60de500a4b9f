import sys

if sys.argv[1:2] == ["hook"] and sys.argv[3:]:
    # A prompt waits for this, so it does without the command line's modules.
    from loop_desktop.hooks import calling

    sys.exit(calling.main(sys.argv[2:]))

from loop_desktop.cli import main

sys.exit(main())
