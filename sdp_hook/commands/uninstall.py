def command() -> None:
    """Remove the git hooks that `sdp install` added.

    \b
    Examples:
      sdp uninstall
    """
    from sdp_hook.check.installing import uninstall
    from sdp_hook.console import printable

    for line in uninstall():
        print(printable(line))
