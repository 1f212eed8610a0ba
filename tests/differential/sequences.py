"""Seeded sequences of what a user does, and of what goes wrong meanwhile."""

from dataclasses import dataclass, replace
from random import Random

OUR_PRE_STEP, REQUEST = "our pre-step", "request"
BEFORE_THE_PROMPT_IS_LOGGED = ("claimed", OUR_PRE_STEP, "the host's pre-step")
POINTS = (*BEFORE_THE_PROMPT_IS_LOGGED, REQUEST, "our second pre-step", "before stopping", "after stopping")
HAPPENINGS = {"": 10, "stop": 10, "discard": 10, "queue": 10, "kill": 1}
"""With their weights. A kill is rare, because the next engine is slow to start."""


@dataclass(frozen=True)
class Action:
    """One prompt, and all that surrounds it."""

    calls: int = 0
    """How many steps call a tool before the model answers."""
    what: str = ""
    point: str = ""
    overflows_at: int | None = None
    """The step, from 0, whose request the provider refuses once."""
    command: str = ""
    """Typed before the prompt, where the plugin is loaded."""
    forks: bool = False
    """Whether the user then branches at the answer, and carries on in the branch."""

    @property
    def returns_its_prompt(self):
        return (self.what, self.point) == ("stop", OUR_PRE_STEP)


def sequence(seed):
    random, actions = Random(seed), []
    for _ in range(3):
        action = _action(random)
        if actions and actions[-1].returns_its_prompt and action.point in BEFORE_THE_PROMPT_IS_LOGGED:
            # Bare DSH has sent that prompt by now, so a second cancel there has nothing to compare with.
            action = replace(action, what="", point="")
        actions.append(action)
    return [*actions, Action()]  # The last prompt sends off whatever still waits.


def _action(random):
    [what] = random.choices(list(HAPPENINGS), list(HAPPENINGS.values()))
    point = random.choice(POINTS) if what else ""
    calls = 1 if point == "our second pre-step" else random.randrange(2)
    return Action(
        calls=calls,
        what=what,
        point=point,
        overflows_at=random.randint(0, calls) if random.random() < 0.25 else None,
        command=random.choice(["", "", "/shake", "/shake deep"]),
        forks=not what and random.random() < 0.5,
    )
