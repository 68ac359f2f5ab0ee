"""How soon a page asks to be rerun."""

from contextlib import ExitStack

from benchmarks.viewers import page_socket, rerun
from tests.support.lab import until
from tests.support.records import meta, write_run
from vlnmon.model.progress import Progress
from vlnmon.store.layout import RunFolder
from vlnmon.store.liveness import take_lock, write_progress


def test_the_viewers_of_a_live_run_share_its_reruns_until_they_leave(lab):
    live = RunFolder(write_run(lab.outputs, "live", logs={0: [meta("Go on.")]}))
    write_run(lab.outputs, "over", logs={0: [meta("Stop.")]})
    port = lab.dashboard().port
    with take_lock(live), ExitStack() as stack:
        write_progress(live, Progress(state="running", active=[0]))
        first, *others = (stack.enter_context(page_socket(port)) for _ in range(20))
        assert [rerun(first, "run=live") for _ in range(2)] == [0.1, 1]
        until(lambda: [rerun(page, "run=live") for page in (*others, first)] == [6.666] * 20)
        for page in others:
            page.close()
        until(lambda: rerun(first, "run=live") == 1)
        until(lambda: rerun(first, "run=over") == 4)
