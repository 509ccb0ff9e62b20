"""Fits the weights of the commit classifier."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from sdp_hook.history.messages import WEIGHTS_PATH, Weights, body_scale, judge_with, split_message
from sdp_hook.history.wording import read_wording

SCALES = {"cues": 1.0, "subject": 0.5, "body": 0.3}


def features(message):
    wording = read_wording(*split_message(message))
    return {
        f"{part}\t{term}": scale * (body_scale(wording) if part == "body" else 1)
        for part, scale in SCALES.items()
        for term in getattr(wording, part)
    }


def fit(rows):
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform([features(row["message"]) for row in rows])
    common = np.asarray((table > 0).sum(0)).ravel() >= 4
    model = LogisticRegression(max_iter=500).fit(table[:, common], [int(row["is_fix"]) for row in rows])
    parts = {part: {} for part in SCALES}
    for name, weight in zip(vectorizer.get_feature_names_out()[common], model.coef_[0], strict=True):
        part, term = name.split("\t")
        if rounded := round(weight * SCALES[part], 2):
            parts[part][term] = rounded
    return Weights(round(model.intercept_[0], 2), 0.42, **parts)


rows = []
for name in ("amit", "levin"):
    with open(Path(sys.argv[1]) / f"messages-{name}.csv", encoding="utf-8", newline="") as file:
        rows += [{**row, "set": name} for row in csv.DictReader(file)]
for train, test in GroupKFold(5).split(rows, groups=[row["repo"] for row in rows]):
    weights = fit([rows[i] for i in train])
    for i in test:
        rows[i]["said"] = judge_with(weights, rows[i]["message"]).is_fix
for name in ("amit", "levin"):
    print(
        name,
        f1_score(*zip(*[(r["is_fix"] == "1", r["said"]) for r in rows if r["set"] == name], strict=True)),
    )
Path(WEIGHTS_PATH).write_text(json.dumps(fit(rows)._asdict(), separators=(",", ":")) + "\n")
