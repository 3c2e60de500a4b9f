import pytest

from loop_desktop.host.command_words import words_of


@pytest.mark.parametrize(
    ("line", "on_windows", "words"),
    [
        (r"""a 'b c' d\ e --f="g h" #i""", False, ["a", "b c", "d e", "--f=g h", "#i"]),
        (
            r'"C:\Program Files\a.exe" --in="D:\my work\" ""',
            True,
            [r"C:\Program Files\a.exe", "--in=D:\\my work\\", ""],
        ),
        (r"C:\Users\O'Neil\a.exe \\host\share", True, [r"C:\Users\O'Neil\a.exe", r"\\host\share"]),
    ],
)
def test_a_command_is_cut_as_its_system_quotes(line, on_windows, words):
    assert words_of(line, on_windows=on_windows) == words


@pytest.mark.parametrize("on_windows", [False, True])
def test_an_unclosed_quotation_is_refused(on_windows):
    with pytest.raises(ValueError, match="closing"):
        words_of('a "b', on_windows=on_windows)
