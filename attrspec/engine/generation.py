"""Has the model write the outputs that records lack."""

from collections.abc import Iterable, Iterator
from itertools import islice

from attrspec.data.records import Record
from attrspec.scorers.target_model import TargetModel

_BATCH = 32


def with_outputs(records: Iterable[Record], subject: TargetModel) -> Iterator[Record]:
    remaining, done = iter(records), 0
    while batch := list(islice(remaining, _BATCH)):
        probes = [subject.probe(record) for record in batch if record.pending]
        if probes:
            subject.jobs.show(done, done + len(batch), "outputs")
        outputs = iter(subject.write(None, probes))
        for record in batch:
            if record.pending:
                output = next(outputs)
                record = record.answered(output.text, written=True)._replace(cut_off=output.cut_off)
            yield record
        done += len(batch)
