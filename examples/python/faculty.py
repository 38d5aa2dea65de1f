"""A faculty of one's own: yawns are catching. The rest of each mind stays as it is."""

from collections.abc import Iterator

import troupe


class Yawning(troupe.Faculty):
    """Whoever sees a yawn may catch it, and then cannot catch another for a while."""

    period = 3
    catches = 0.7
    immune_ticks = 40

    def __init__(self) -> None:
        self.caught_from: str | None = None
        self.immune_until = 0

    def witness(self, mind: troupe.Mind, event: troupe.Event) -> None:
        if "yawn" not in event["text"]:
            return
        if event["actor"] == mind.me:
            self.caught_from, self.immune_until = None, mind.tick + self.immune_ticks
        elif mind.tick >= self.immune_until and mind.random.random() < self.catches:
            self.caught_from = event["actor"]

    def propose(self, mind: troupe.Mind) -> Iterator[troupe.Proposal]:
        if self.caught_from:
            yield troupe.Proposal([{"say": "*yawns widely"}], f"{self.caught_from} has yawned", fit=80)

    def explain(self, mind: troupe.Mind) -> Iterator[str]:
        if self.caught_from:
            yield f"It has caught a yawn from {self.caught_from}."
        if mind.tick < self.immune_until:
            yield f"It will catch no yawn before tick {self.immune_until}."


def main() -> None:
    sim = troupe.Sim("village", seed=1, script="5 ada emote yawns", faculties=[Yawning])
    yawns = [event for event in sim.step(40) if "yawn" in event["text"]]
    for event in yawns:
        print(f"{event['tick']:>4} {event['text']}")
    print(f"\n{sim.why(yawns[-1]['actor'] or '', tick=yawns[-1]['tick'])}")


if __name__ == "__main__":
    main()
