"""A study's visitor, who is a script, on a real dashboard."""

import httpx

from bridges.worlds.demo import DEMO100, PRACTICE
from tests.support.lab import until
from tests.support.person import the_way

CONSENT = "# A study\nIt takes *ten* minutes. <script>alert(1)</script> ![x](https://example.org/x.png)"


def open_study(lab, dashboard_url, places=2, each=1, more=""):
    """Returns its link."""
    (lab.folder / "consent.md").write_text(CONSENT)
    (lab.folder / "pilot.yaml").write_text(
        f"split: demo100\nplaces: {places}\nepisodes_each: {each}\nlanguage: en\nconsent: consent.md\nscripted: true\n"
        f"completion: {{code: C0FFEE, url: 'https://example.org/done?cc={{code}}'}}\n{more}"
    )
    lab.env["VLNMON_URL"] = dashboard_url
    return lab.vlnmon("study", "pilot.yaml").stdout.strip()


def way_for(instruction):
    """The shortest path of the episode that has these words."""
    found = ((split, each) for split in (PRACTICE, DEMO100) for each in split.episodes)
    return next(the_way(split, each.index) for split, each in found if each.instruction == instruction)


class Visitor:
    """It comes through a proxy, and so is not the owner."""

    def __init__(self, link, outside_id=None):
        base, headers = link.partition("/join")[0], {"X-Forwarded-Proto": "http"}
        self.http = httpx.Client(
            base_url=base, headers=headers, trust_env=False, follow_redirects=True, timeout=120, verify=False
        )
        self.page = self.http.get(link + (f"&PROLIFIC_PID={outside_id}&STUDY_ID=s&SESSION_ID=t" if outside_id else ""))

    def post(self, route, status=200, **body):
        reply = self.http.post(f"/api/human/{route}", json=body)
        assert reply.status_code == status, reply.text
        return reply.json()

    def get(self, route="status"):
        return self.http.get(f"/api/human/{route}").json()

    @property
    def stage(self):
        return self.get()["study"]["stage"]

    def walk(self, well=True):
        """The next episode, to its end."""
        until(lambda: self.post("go-on")["study"]["stage"] == "walking")
        for action in way_for(self.get("view")["instruction"]) if well else []:
            self.post("step", action=action, device={"input": "keys", "frame_px": 500, "delay_ms": 40})
        return self.post("stop")
