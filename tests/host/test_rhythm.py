import pytest

from loop_desktop.host.rhythm import Rhythm


def play(rhythm, frames_ms, *, start=100.0, used=0.0):
    for number, frame_ms in enumerate(frames_ms):
        used += frame_ms / 1000
        rhythm.note_beat(start + number * 0.05, used)
    return used


@pytest.mark.parametrize(("frame_ms", "beat_ms"), [(1, 50), (5, 50), (7, 70), (40, 80)])
def test_the_beat_slows_only_as_far_as_its_frames_need(frame_ms, beat_ms):
    rhythm = Rhythm()
    play(rhythm, [frame_ms] * 30)
    assert rhythm.beat_ms == beat_ms
    assert 0 < rhythm.until_beat() <= beat_ms


def test_it_quickens_again_when_frames_become_cheap():
    rhythm = Rhythm()
    play(rhythm, [20] * 25 + [2] * 25)
    assert rhythm.beat_ms == 50


def test_work_between_two_runs_does_not_slow_the_second():
    rhythm = Rhythm()
    used = play(rhythm, [2] * 5)
    play(rhythm, [2] * 11, start=200.0, used=used + 3)
    assert rhythm.beat_ms == 50
