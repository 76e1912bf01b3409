import json
from dataclasses import dataclass

import tollcheck
from tests.support.listings import POISON, listing
from tollcheck.result import Finding, Result


@dataclass(frozen=True, slots=True)
class LaterResult(Result):
    notes: tuple[Finding, ...] = ()


def test_a_new_field_with_a_default_is_written_and_read_and_older_results_still_load():
    stored = tollcheck.check(listing(description=POISON)).to_dict()
    assert stored == json.loads(json.dumps(stored))
    assert LaterResult.from_dict(stored).to_dict() == stored | {"notes": []}

    later = LaterResult.from_dict(stored | {"notes": stored["findings"]})
    assert later.notes == later.findings != ()
    assert later.to_dict()["notes"] == stored["findings"]
