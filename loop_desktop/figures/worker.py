"""The `figures` subcommand: draws each request on standard input until that closes."""

import faulthandler
import os
import sys

from loop_desktop.figures.wire import DEADLINE_SECONDS, Figure, FigureRequest, Undrawable
from loop_desktop.host.frames import frame_of, frames_in


def serve() -> int:
    # Whatever a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if hasattr(os, "nice"):
        os.nice(5)
    for request in frames_in(sys.stdin.buffer, FigureRequest):
        # This ends a hang even if the window is no longer there to do it.
        faulthandler.dump_traceback_later(2 * DEADLINE_SECONDS, exit=True)
        figure = draw(request)
        faulthandler.cancel_dump_traceback_later()
        answers.write(frame_of(figure))
        answers.flush()
    return 0


def draw(request: FigureRequest) -> Figure:
    try:
        if request.kind == "diagram":
            from loop_desktop.figures.diagrams import draw_diagram

            return draw_diagram(request)
        from loop_desktop.figures.formulas import draw_formula

        return draw_formula(request)
    except ImportError:
        return Figure(problem="missing")
    except (Undrawable, ValueError, SyntaxError) as error:
        return Figure(problem=" ".join(str(error).split())[:300] or "crash")
