"""The one place where source bytes become text."""


def decode(data: bytes) -> str:
    """The text of a file in any encoding, with every line ending in a plain line feed."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _decode_other(data)
    else:
        if "\0" in text[:4]:  # UTF-16 and UTF-32 with no byte-order mark pass for UTF-8
            text = _decode_other(data)
    return _with_line_feeds(text) if "\r" in text else text


def _decode_other(data: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    return str(from_bytes(data).best() or data.decode(errors="replace"))


def _with_line_feeds(text: str) -> str:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    # For git a stray carriage return ends no line, so it only does where it is the file's habit.
    return text.replace("\r", "\n" if text.count("\r") > text.count("\n") else " ")
