"""What a person may do at a seat. A free seat may do anything; a study's participant follows the study."""

import contextlib
from pathlib import Path

from bridges.body import Body
from bridges.errors import Conflict, Problem
from bridges.splits import RULER_HASHES, SPLIT, Split
from bridges.tools.conditions import Terms
from vlnmon.human.logbook import Logbook
from vlnmon.human.recording import SeatedWalk
from vlnmon.human.recruiting import LEFT, Barred, note_presence
from vlnmon.human.seat import Seat
from vlnmon.human.seats import SEATS
from vlnmon.human.study import hashes_of, study_of
from vlnmon.installed import default_split, find_split
from vlnmon.model import Device, Hashes
from vlnmon.parts.by_name import body_for

FOR_THE_PUBLIC = "That did not work. Please try again."


class Desk:
    def __init__(self, participant: str | None = None) -> None:
        self.participant = participant
        self.study = study_of(participant) if self.seat.recorded else None

    @property
    def seat(self) -> Seat:
        return SEATS[self.participant]

    @property
    def due(self) -> tuple[str, int] | None:
        """The split and episode that the study wants next."""
        return self.study.next_for(self.participant) if self.study and self.participant else None

    @property
    def is_public(self) -> bool:
        """They came by a study's public link."""
        return bool(self.study and self.study.is_public)

    @property
    def state(self) -> tuple[str, str | None]:
        """The seat's. The public is not told an error's cause, which may name the server's files."""
        state, why = self.seat.state
        return state, FOR_THE_PUBLIC if self.is_public and state == "error" else why

    @property
    def blind(self) -> bool:
        """A participant sees no score until the end, and one who came by a public link never does."""
        return self.is_public or self.due is not None

    @property
    def bar(self) -> str | None:
        """Why this participant may not walk, if they may not."""
        if not (self.study and self.participant):
            return None
        if left := self.study.member(self.participant).left:
            return LEFT[left]
        return "Please read the consent form first." if self.must_agree else None

    @property
    def must_agree(self) -> bool:
        return bool(self.study and self.study.consent and self.participant not in self.study.members)

    def logbook(self, split: str | None = None) -> Logbook:
        if split is None:
            split = self.study.split if self.study else default_split()
        return Logbook(split, self.participant)

    def start(self, split: str | None = None, body: str | None = None) -> Seat:
        if self._must_wait():
            return self.seat
        if self.study and split is None:
            split = (self.due or [self.study.split])[0]
        name = self.logbook(split).split
        hashes: Hashes = {}
        if self.study:
            if name not in (self.study.split, (self.due or [None])[0]):
                raise Conflict(f"This seat belongs to a study on {self.study.split}.")
            hashes = self.study.hashes if name == self.study.split else {}
        found = find_split(name, hashes.get(SPLIT))
        now = hashes_of(found) if hashes else {}
        if changed := next((key for key, value in hashes.items() if now.get(key) != value), None):
            what = f"split {name}" if changed in RULER_HASHES else changed
            raise Conflict(f"The {what} has changed since the study was set up. Put it back.")
        robot = self.body_on(found, body)
        terms = self.study.terms if self.study else Terms(robot.frame[0], body=robot)
        seat = SEATS.start(self.participant, found, terms)
        if why := Desk(self.participant).bar:  # they withdrew while it started
            seat.end()
            raise Barred(why)
        return seat

    def _must_wait(self) -> bool:
        """Asked first, since those in the queue ask often, and a start hashes the scenes."""
        if why := self.bar:
            raise Barred(why)
        if not (self.is_public and self.participant):
            return False
        if self.due is None:
            raise Barred("You have walked all your routes.")
        note_presence(self.participant)
        return bool(SEATS.wait(self.participant))

    def body_on(self, split: Split, asked: str | None = None) -> Body:
        """The study's, else the one asked for, else that of this seat's walks, else the split's."""
        if self.study:
            return self.study.body
        with contextlib.suppress(Problem):  # the start mends or names damaged records
            if walked := self.logbook(split.name).body:
                return body_for(split, asked).as_among([walked]) if asked else walked
        seated = self.seat.split == split and self.seat.state[0] == "ready"
        return self.seat.body if seated and not asked else body_for(split, asked)

    def load(self, index: int, resolution: int | None = None, resume: bool = False) -> SeatedWalk:
        """In a study an open walk always goes on, so leaving it is no way to a second try."""
        seat = self.seat
        if why := self.bar:
            raise Barred(why)
        if self.study and seat.split and self.participant:
            if (seat.split.name, index) != self.due:
                rule = "They practise first, and each is walked once."
                raise Barred(f"Episode {index} is not this participant's next one. {rule}")
            if seat.body != self.study.body:
                raise Conflict("This seat was started with another body than the study's. Start it again.")
            if resolution not in (None, seat.terms.resolution):
                raise Conflict(f"A study is walked at {seat.terms.resolution} px, as the agents see it.")
        return seat.load(index, resolution, resume or self.study is not None)

    def stop(self, seen: str | None, answer: str | None, device: Device | None) -> SeatedWalk:
        """After their last walk, a public link's participant makes room for the next."""
        walk = self.seat.stop(seen, answer, device)
        if self.is_public and self.due is None:
            self.seat.end()
        return walk

    def go_on(self, split: str | None = None, skip: bool = False, body: str | None = None) -> None:
        """Start the seat if need be. Stay with an open walk, unless it is skipped; else load the next untested one."""
        seat = self.start(split, body)
        walk = seat.walk
        if seat.state[0] != "ready" or not seat.split or (walk and walk.metrics is None and not skip):
            return
        if self.study:
            if due := self.due:
                self.load(due[1])
            return
        count = len(seat.split.episodes)
        after = walk.episode.index + 1 if walk else 0
        tested = seat.logbook.latest
        untested = (index % count for index in range(after, after + count) if index % count not in tested)
        if (index := next(untested, None)) is not None:
            self.load(index, resume=True)

    def clear(self, split: str | None = None) -> Path | None:
        logbook = self.logbook(split)
        if self.study:
            raise Conflict("A study's records cannot be cleared: its first attempts would be walked again.")
        return self.seat.clear(logbook)
