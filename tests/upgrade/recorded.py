"""What version 0.1.0 left behind. `recorder/` made these files, and nobody edits them."""

import gzip
import json
from datetime import datetime
from pathlib import Path


def _read(name):
    return gzip.decompress((Path(__file__).parent / "released" / f"{name}.gz").read_bytes()).decode()


DATABASE = _read("database.sql")
OUTSIDE = json.loads(_read("outside.json"))
SECRETS = json.loads(_read("secrets.json"))
ANSWERS = json.loads(_read("answers.json"))
MOMENT = datetime.fromisoformat(ANSWERS["moment"])

# Each order has a buyer of its own, who is named after its story.
ORDERS = {each["who"]: each["answer"] for each in ANSWERS["api"] if each["title"].startswith("order ")}
BUYERS = {order["number"]: buyer for buyer, order in ORDERS.items()}
