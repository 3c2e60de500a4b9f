"""What each part of the benchmark must reach."""

from typing import NamedTuple


class Target(NamedTuple):
    figure: str
    title: str
    bound: float
    detail: str = ""
    """A format string over the part's figures."""
    unit: str = "x"
    at_least: bool = False

    @property
    def wording(self) -> str:
        return f"{'at least' if self.at_least else 'at most'} {self.bound:.3g}{self.unit}"

    def holds(self, value: float) -> bool:
        return value >= self.bound if self.at_least else value <= self.bound


def _times(figure: str, title: str, bound: float, digits: int = 1) -> Target:
    return Target(figure, title, bound, f"{{{figure}_ms:.{digits}f}} against {{{figure}_base_ms:.{digits}f}} ms")


TARGETS = {
    "timeline": [
        _times("stream_rows", "Streamed update, p95: 100,000 rows against 1,000", 1.5),
        _times("scroll_rows", "Scroll frame, p95: 100,000 rows against 1,000", 1.5),
        _times("prepend_rows", "Prepending three rounds, p95: 100,000 rows against 1,000", 1.5),
        _times("stream_draft", "Streamed update, p95: a 200 KB draft against 1 KB", 1.5),
        _times("stream_fence", "Streamed update, p95: a 5,000-line open fence against a 1 KB one", 1.5),
        Target("stream_fence_against_prose", "The same fence against a 1 KB draft of mixed blocks", 1.5),
        Target(
            "stock_against_ours",
            "Streamed update at 10,000 rows: a stock `QListView` against ours",
            15,
            "{stock_ms:.0f} against {ours_ms:.1f} ms",
            at_least=True,
        ),
    ],
    "launch": [
        _times("launch", "Launch until an 88-prompt session is painted, against an empty window", 2.2, 0),
        Target("memory", "Resident memory with it open", 2.2, "{memory_mb:.0f} against {memory_base_mb:.0f} MB"),
        Target(
            "opening",
            "An indexed chat of 100 MB is painted, against the launch into a small one",
            1.3,
            "{opening_ms:.0f} against {opening_base_ms:.0f} ms; {opening_unindexed_ms:.0f} ms if not indexed",
        ),
        Target("idle_events", "Timer and paint events in 3 idle seconds", 0, unit=""),
    ],
    "agent": [
        _times(
            "openai_request",
            "The built-in agent's launch to its first request, against importing OpenAI's library",
            1.3,
            0,
        ),
        _times("anthropic_request", "The same with Anthropic's library", 1.3, 0),
    ],
    "driving": [
        _times("first_prompt", "Launch until a new chat's first prompt is sent, against an empty window", 4.5, 0),
        Target(
            "driving_memory",
            "Summed PSS of all our processes while driving an agent, against an empty window's resident memory",
            2.2,
            "{driving_memory_mb:.0f} against {driving_memory_base_mb:.0f} MB",
        ),
        Target("driving_idle", "CPU of all our processes with an idle driven chat on show", 0.2, unit="%"),
    ],
    "core": [
        _times("attach", "Attaching to a running chat: 100 MB against 0.1 MB", 1.5),
        Target(
            "stream",
            "Bytes on the socket, against those of a command's output",
            1.3,
            "{stream_mb:.1f} against {stream_base_mb:.1f} MB",
        ),
    ],
    "terminal": [
        _times("flood", "`seq 1 3000000` in the terminal, against the emulator's own parsing", 3, 0),
        Target("block_ms", "Longest block of input meanwhile", 50, unit=" ms"),
        Target("interrupt_ms", "From Ctrl+C in endless output until the prompt is back", 100, unit=" ms"),
        Target("memory", "Memory after 20 s of endless output against after 5 s", 1.1),
        Target("echo_ms", "From a key until its echo is painted", 16.7, unit=" ms"),
        Target("idle", "Timer and paint events in 3 seconds at a prompt", 0, unit=""),
    ],
    "live": [
        Target(
            "stream_in_view",
            "Share of a core to stream 20 KB with following on, at 1280 by 900",
            12,
            "at {frame_rate:.1f} frames a second",
            "%",
        ),
        Target("stream_out_of_view", "The same, its end out of view", 10, unit="%"),
        Target(
            "burst_block_ms",
            "Longest block of input in a burst of 20,000 updates",
            100,
            "all in {burst_seconds:.1f} s",
            " ms",
        ),
        Target("burst_text_right", "That burst ends with the right text (1 is yes)", 1, unit="", at_least=True),
    ],
    "attempts": [
        Target(
            "chat",
            "Six attempts streaming at once against one, with one's chat on show",
            2,
            "{chat_six:.1f} against {chat_one:.1f}% of a core",
        ),
        Target("table", "The same with their table on show", 2, "{table_six:.1f} against {table_one:.1f}% of a core"),
    ],
    "pictures": [
        Target("first pass p95 / text p95", "Scroll frame, p95: 200 photos and 50 diagrams against plain text", 2),
        Target("arrival frames p95 / text p95", "The same for scroll frames in which pictures arrive", 2),
        Target("memory after pass 4 / after pass 2", "Memory after four passes through them against two", 1.1),
    ],
    "tools": [
        _times("result", "Expanding a 50 MB result against a tenth of it", 3),
        _times("coloured", "The same with terminal colours", 3),
        _times("line", "Expanding a single 5 MB line against a tenth of it", 3),
        _times("diff", "Expanding a 20,000-line diff against a tenth of it", 3),
        _times("batch", "Expanding a batch of 2,000 calls against a tenth of it", 3),
        Target("longest_ms", "The longest of those", 100, unit=" ms"),
    ],
    "output": [
        Target(
            "print_memory", "A command prints 30 MB in 30 s: peak growth against that", 2, "{print_memory_mb:.0f} MB"
        ),
        Target("print_time", "An update at its end against one at its start", 1.5),
        Target("print_open_memory", "Peak growth with the output on show", 2, "{print_open_memory_mb:.0f} MB"),
        Target("print_open_time", "An update at the end with the output on show", 1.5),
        Target("print_reopening", "Reading that chat again, against `json.loads` on each line", 2),
        Target("print_exporting", "The same for exporting it as text", 2),
        Target("print_exporting_tools", "With `--tools`, against twice that `json.loads` and writing the output", 1),
        Target("print_exporting_json", "The same as JSON", 1),
        _times("batch_time", "5,000 calls in one batch: the last thousand against the first", 1.5, 0),
        _times("batch_open_time", "The same with the batch open and followed", 1.5, 0),
    ],
    "stalls": [
        Target("backticks", "Longest stall: runs of up to 200,000 backticks", 100, unit=" ms"),
        Target("list", "Longest stall: nested lists of 5,000 items", 100, unit=" ms"),
        Target("cell", "Longest stall: a table cell of 1 MB", 100, unit=" ms"),
        Target("home", "Longest stall: Home in 100 MB", 100, unit=" ms"),
        Target("jump", "Longest stall: jumping far into a reply of 2 MB", 100, unit=" ms"),
        Target("paste", "Longest stall: pasting 1 MB on one line, and typing on", 100, unit=" ms"),
    ],
    "branching": [
        Target("stall", "Longest stall: branching 100 MB", 100, unit=" ms"),
        Target(
            "seconds_more",
            "Branching an indexed chat of 100 MB: time more than for a small one",
            1,
            "{large_seconds:.2f} against {small_seconds:.2f} s; the agent has its summary after {brief_seconds:.1f} s",
            " s",
        ),
    ],
    "memory": [
        Target("pictures_window", "500 MB of mostly pictures: the window's peak over an empty chat", 150, unit=" MB"),
        Target("pictures_indexer", "The same for the indexer", 150, unit=" MB"),
        Target(
            "visits",
            "Visiting 50 driven chats of 10 MB: memory at the last ten against the 6th to 15th",
            1.15,
            "{visits_mb:.0f} against {visits_base_mb:.0f} MB",
        ),
        Target("bombs", "Exporting a small `.zst` that expands to 8 GB, within 2 GB of memory", 3, unit=" s"),
    ],
    "appending": [
        Target("appending", "Share of one core while a 50 MB session grows by a line a second", 3, unit="%"),
        Target("restart_read", "Bytes read for an append after a restart, against that session", 5, unit="%"),
        Target("old_seconds", "Until an append to the oldest of 2,000 chats is listed", 30, unit=" s"),
        Target("idle", "Share of one core while none of them changes", 0.2, unit="%"),
    ],
    "scaling": [
        Target(f"{name}_{kind}", f"{title}: {kind} at ten times the size, per unit of input", 1.5)
        for name, title in (
            ("transcript", "Reading a transcript of 10 MB"),
            ("markdown", "Parsing 200 KB of Markdown"),
            ("terminal", "Working out 500 KB of terminal output"),
            ("diff", "Comparing 10,000 lines"),
        )
        for kind in ("time", "memory")
    ],
    "soak": [
        Target(
            "soak",
            "Memory after 500 streamed turns and 200 chat switches, against after 50 turns",
            1.15,
            "{soak_mb:.0f} against {soak_base_mb:.0f} MB",
        ),
        Target(
            "heavy",
            "Memory after 40 commands of 4 MB in ten chats of 10 MB, against after ten",
            1.15,
            "{heavy_mb:.0f} against {heavy_base_mb:.0f} MB",
        ),
    ],
    "history": [
        _times("hook", "A hook's delay in 30,000 files, against three `git status` and Python's start", 1, 0),
        _times("opening", "Opening a History of 10,000 turns, against one of 100", 1.5, 0),
        Target("bisect_extra", "Bisect's runs of the check beyond ⌈log₂ n⌉", 6, "{bisect_runs:.0f} for 100 turns", ""),
    ],
    "changes": [
        _times("first", "The first snapshot of 30,000 files against `git status`", 20, 0),
        _times("later", "A later one, with ten files changed", 3, 0),
        _times("undo", "An undo of ten files", 5, 0),
        _times("history", "A one-line turn after an undone turn of 20,000 files, against one before it", 1.5, 0),
        Target("large_undo_block_ms", "Longest block of input during that undo, with its dialog", 100, "", " ms"),
        _times("first_screen", "The Changes panel's first screen on 2,000 files, against `git status`", 5, 0),
        _times("uncommitted", "The same in its Uncommitted scope", 5, 0),
        Target(
            "many_files_block_ms",
            "Longest block of input as the Changes panel opens on 2,000 files",
            100,
            "shown after {many_files_total_ms:.0f} ms",
            " ms",
        ),
        Target(
            "long_diff_block_ms",
            "The same on a 20,000-line diff",
            100,
            "shown after {long_diff_total_ms:.0f} ms",
            " ms",
        ),
        _times("split", "Side by side against the unified view, on 20,000 lines", 1.5, 0),
        Target("idle_gh_commands", "`gh` commands in an idle minute, with no check running", 0, unit=""),
        Target("idle_git_commands", "Git commands in 3 idle seconds with it open", 0, unit=""),
    ],
    "library": [
        Target("grep_against_search", "`grep -r` against a search of 1 GB, worst of 7 queries", 20, at_least=True),
        Target(
            "first_indexing_against_json_loads",
            "First indexing against `json.loads` on every line",
            8,
            "{first_indexing_seconds:.0f} s",
        ),
        Target("index_size_against_files", "Index size against the files", 1 / 2),
        Target("grep_against_usage", "`grep -r` against the usage page's figures for all time", 10, at_least=True),
        Target("grep_against_trace", "`grep -r` against a trace of the most changed file", 10, at_least=True),
        Target("files_opened_by_a_rescan", "Transcripts read by a rescan of an unchanged library", 0, unit=""),
    ],
    "remote": [
        _times("typing", "A key in a chat 80 ms away, median, against one on this computer", 1.1, 2),
        _times("scrolling", "The same for a scroll frame", 1.1, 2),
        _times("opening", "Opening 100 MB 80 ms away: round trips more than there", 3, 0)._replace(unit=""),
        Target("opening_mb", "What that moves", 1, unit=" MB"),
        _times("undo", "An undo of ten files: round trips more than there", 4, 0)._replace(unit=""),
        Target(
            "stop",
            "Round trips until Stop reaches the agent during a download of 100 MB",
            2,
            "answered after {stop_answered:.1f}; the download takes {download_seconds:.0f} s",
            "",
        ),
        Target(
            "catching_up",
            "Bytes to reconnect and catch up, against those of the output that was missed",
            1.1,
            "{catching_up_mb:.2f} against {catching_up_base_mb:.2f} MB",
        ),
    ],
    "machines": [
        Target("machines_idle", "Share of one core with 20 idle machines, their `ssh` included", 0.5, unit="%"),
        Target("machine_mb", "The window's memory for each, with 100 chats", 2, "and {ssh_mb:.1f} MB of `ssh`", " MB"),
        _times("launch", "Launch with 20 machines against none", 1.1, 0),
    ],
    "worktrees": [
        _times("making", "Making three worktrees in 30,000 files, against three plain `git worktree add`s", 1.5, 0),
        Target(
            "store_share",
            "What a worktree's checkpoints add, of the project's size",
            10,
            "{store_mb:.1f} of {project_mb:.0f} MB",
            "%",
        ),
    ],
    "new_chat": [
        Target(
            "new_chat_stall",
            "Longest stall: Ctrl+N to a painted composer, with 5,000 chats",
            100,
            "painted after at most {new_chat_painted:.0f} ms",
            " ms",
        ),
    ],
    "sidebar": [
        _times("library_launch", "Launch with a library of 2,000 chats and 1 GB against an empty one", 1.2, 0),
        _times("indexing_frames", "Scroll frame, p95: during the first indexing against idle", 2),
    ],
}
