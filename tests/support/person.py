"""Somebody at a seat, through the REST API."""

import gzip
import json

from vlnmon.human.design import StudyDesign, create_study
from vlnmon.sharing.links import create_links


class Person:
    def __init__(self, api, participant=None):
        self.api, self.query = api, {"participant": participant} if participant else {}

    def post(self, route, status=200, params=None, **body):
        reply = self.api.post(f"/human/{route}", json=body, params=self.query | (params or {}))
        assert reply.status_code == status, reply.text
        return reply.json()

    def get(self, route, **params):
        return self.api.get(f"/human/{route}", params=self.query | params).json()

    def walk(self, index, actions, stop=True):
        self.post(f"episode/{index}/load", resume=False)
        for action in actions:
            self.post("step", action=action)
        return self.post("stop") if stop else None


def the_way(split, index):
    truth = json.loads(gzip.decompress(split.truth_path.read_bytes()))
    return truth[split.episodes[index].episode_id]["actions"][:-1]


def create_link(role, name):
    return create_links(role, [name])[0]


def listed_study(name, split, participants, each, seed, body=None, **more):
    asked = {"participants": participants, "episodes_each": each, "seed": seed, "body": body}
    return create_study(StudyDesign(name=name, split=split, **asked, **more))
