from loop_desktop.host.signals import Signal


def test_undoing_a_connection_leaves_the_others_also_while_they_are_told():
    signal, heard = Signal(), []
    signal.connect(lambda _: undo())
    undo = signal.connect(heard.append)
    signal.connect(heard.append)
    signal.emit(1)
    signal.emit(2)
    assert heard == [1, 2]
