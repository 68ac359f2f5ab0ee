"""`vlnmon study`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import notices
from vlnmon.formats import to_csv
from vlnmon.human import recruiting
from vlnmon.human.design import create_study, episodes_of, planned_study, read_design
from vlnmon.human.outside_ids import participant_with
from vlnmon.human.study import Study, study_named
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_text
from vlnmon.results.lookup import load
from vlnmon.results.study.methods import FORMS, methods
from vlnmon.results.study.rows import payment_rows
from vlnmon.results.study.size import plan_lines
from vlnmon.settings import settings

DEFAULT_URL = "http://127.0.0.1:8501"


def study(
    which: Annotated[str, typer.Argument(help="A study's file, to create it, or the name of one that exists.")],
    plan: Annotated[bool, typer.Option("--plan", help="Create nothing, and say how many people it needs.")] = False,
    precision: Annotated[float | None, typer.Option(min=0.1, help="For --plan: the ± of SR, in points.")] = None,
    link: Annotated[bool, typer.Option("--link", help="Print another link.")] = False,
    close: Annotated[bool, typer.Option("--close", help="Take no new participants.")] = False,
    withdraw: Annotated[str | None, typer.Option(help="Delete the walks of this outside id or pseudonym.")] = None,
    payments: Annotated[bool, typer.Option("--payments", help="Print who is to be paid, as CSV.")] = False,
    form: Annotated[str | None, typer.Option("--methods", help=f"Print the paragraph as {' or '.join(FORMS)}.")] = None,
) -> None:
    """Create a human study from a file and print its link, or manage one."""
    design = read_design(Path(which)) if which.lower().endswith((".yaml", ".yml")) else None
    if plan or precision:
        if not design:
            raise Problem("--plan takes a study's file.")
        planned = planned_study(design)
        people = len(planned.places or planned.assigned)
        print(*plan_lines(people, design.episodes_each, len(episodes_of(design)), precision), sep="\n")
    elif design and not (link or close or withdraw or payments or form):
        _print_links(create_study(design))
    else:
        name = study_named(design.name if design else which).name
        if withdraw:
            recruiting.withdraw(name, participant_with(study_named(name), withdraw))
        if close:
            recruiting.close(name)
        found = study_named(name)
        if link:
            _print_links(found)
        elif payments:
            sys.stdout.write(to_csv(payment_rows(found)))
        else:
            sys.stdout.write(methods(found, form) if form else board_text(standings([load(found)]), "table"))


def _print_links(made: Study) -> None:
    from vlnmon.sharing.links import create_links
    from vlnmon.sharing.visits import new_link

    dashboard = (settings().url or DEFAULT_URL).rstrip("/")
    if made.is_public:
        print(new_link(made.name, dashboard))
    else:
        for name, token in zip(made.assigned, create_links("participant", list(made.assigned)), strict=True):
            print(f"{name}\t{dashboard}/?token={token}")
    notices.print(f"{made.full_name} is open while `vlnmon serve` runs here. VLNMON_URL sets the link's address.")


COMMANDS = (study,)
