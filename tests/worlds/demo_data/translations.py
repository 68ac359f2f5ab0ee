"""Write `demo_guide`, the first walks of demo100 in RxR-CE's format: `python -m tests.worlds.demo_data.translations`.

The Hindi and the Telugu are a model's translations, which no speaker has checked.
"""

from __future__ import annotations

import gzip
import json

from bridges.worlds.demo import DEMO100, GUIDE

INSTRUCTIONS = [
    (
        "hi-IN",
        "सीधे चलिए और संगीत कक्ष से निकलकर दरवाज़े से स्लेटी रसोई में जाइए। बाएँ मुड़िए और दरवाज़े से लाल धुलाई कक्ष में जाइए। "
        "अपनी दाईं ओर के दरवाज़े से नीली बैठक में जाइए। गमले वाले पौधे तक जाकर रुक जाइए।",
    ),
    (
        "te-IN",
        "ఎడమవైపు తిరిగి, నీలం వంటగదికి వెళ్ళే ద్వారం గుండా స్నానాల గది నుండి బయటకు రండి. మీ కుడివైపు ఉన్న ద్వారం గుండా ఎరుపు సంగీత "
        "గదిలోకి వెళ్ళండి. ఎడమవైపు తిరిగి ద్వారం గుండా బూడిద రంగు లాండ్రీ గదిలోకి వెళ్ళండి. వాషింగ్ మెషీన్ పక్కన ఆగండి.",
    ),
    ("en-US", None),
    ("en-IN", None),
    (
        "hi-IN",
        "दाएँ मुड़िए और पीली रसोई की ओर जाने वाले दरवाज़े से बैठक से बाहर निकलिए। दाएँ मुड़िए और दरवाज़े से नारंगी स्नानघर में जाइए। "
        "तौलियों की अलमारी के सामने रुक जाइए।",
    ),
    (
        "te-IN",
        "నేరుగా నడిచి, బీరువా దగ్గర ఉన్న ద్వారం గుండా పడకగది నుండి బూడిద రంగు వంటగదిలోకి వెళ్ళండి. ఎడమవైపు తిరిగి ద్వారం గుండా "
        "గులాబీ రంగు కార్యాలయంలోకి వెళ్ళండి. పుస్తకాల అర ముందు ఆగండి.",
    ),
    ("en-US", None),
    ("en-IN", None),
]
"""English ones stay as they are."""

if __name__ == "__main__":
    episodes = json.loads(gzip.decompress(DEMO100.path.read_bytes()))["episodes"][: len(INSTRUCTIONS)]
    walks = json.loads(gzip.decompress(DEMO100.truth_path.read_bytes()))
    for episode, (language, words) in zip(episodes, INSTRUCTIONS, strict=False):
        instruction = {"instruction_text": words or episode["instruction"]["instruction_text"], "language": language}
        episode.update(episode_id=str(episode["episode_id"]), instruction=instruction, info={"role": "guide"})
    truth = {each["episode_id"]: {"locations": walks[each["episode_id"]]["locations"]} for each in episodes}
    for path, content in ((GUIDE.path, {"episodes": episodes}), (GUIDE.truth_path, truth)):
        path.write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))
