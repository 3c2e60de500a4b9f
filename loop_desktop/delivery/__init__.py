"""From a commit to a pull request, through the user's own `git` and `gh`."""
