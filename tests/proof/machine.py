"""Histories of one conversation and its forks, and what must hold after every step of them."""

import json
from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from dsh_ebb.domain.conversation.stand_ins import summarised_by
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.domain.shake import selection
from dsh_ebb.domain.shake.plans import Mode, Policy
from dsh_ebb.infra.replay import Replay
from tests.proof.agent import REF, Agent
from tests.proof.effort import seeded_ids
from tests.proof.hostlog import HostLog
from tests.proof.moves import AWKWARD, CONFIG, FACTS, HEAVY, WIDE, WORK, compressing, grown
from tests.proof.oracle import RESTORED, holds, texts_of, words_of
from tests.proof.shim import Shim
from tests.support.script import ROUTE
from tests.testbed import filler

work = st.lists(st.sampled_from(list(WORK)), min_size=1, max_size=3)
modes = st.sampled_from(["", "deep"])
picks = st.integers(0, 200)
cuts = st.tuples(st.booleans(), st.integers(0, 200))
throws = st.sampled_from([[]] * 8 + [[False] * n + [True] * times for n in range(8) for times in (1, 2)][::3])
targets = st.sampled_from(["turn", "removed", "in context"])
endings = st.none() | st.tuples(st.sampled_from(["crash", "crash", "fork"]), cuts)
forks_in_a_batch = st.tuples(st.just("fork"), st.tuples(st.just(True), st.integers(0, 2)))


class Histories(RuleBasedStateMachine):
    def __init__(self, collect):
        super().__init__()
        self.collect = collect
        self.ids = seeded_ids("history")
        self.ids.start()
        self.logs = []
        self.cut_logs = []
        """As each crash left them, for the host to repair by itself."""
        self.known_refs = set()
        """Of every text in any branch, those that a crash took back included."""
        self.checked = {}

    @property
    def log(self):
        return self.logs[-1]

    @initialize(
        compressions=st.sampled_from([None, None, 0, 2, 4, 5]),
        window=st.sampled_from([12_000, 2500, 5000]),
        tail=st.sampled_from([0, 300]),
        auto=st.sampled_from([False, "rescue", True, "lean"]),
        off=st.sampled_from([None, "pruneFirst", "foldCallRecord"]),
        subagent=st.sampled_from([False, False, False, True]),
    )
    def begin(self, compressions, window, tail, auto, off, subagent):
        config = CONFIG | {"protectedTokens": tail, "auto": auto} | ({off: False} if off else {})
        if auto == "lean" and window == 12_000:
            # Lean keeps that many tokens, so it needs a wider window to act before the line does.
            window, config = WIDE, config | {"cachePriceRatio": 2}
        self.shim = Shim(config, FACTS | {"isSubagent": subagent})
        self.agent = Agent(self.shim, window)
        self.logs.append(HostLog(() if compressions is None else grown(compressions)))
        if compressions is not None:
            self.log.add("turn/start", {"turn": self.log.turn_number + 1})
            self.log.add("request/context", ROUTE | {"contextWindow": window})
            self.log.end_turn("completed")

    @rule(names=work, obeys=st.booleans(), throws=throws, ending=endings)
    def turn(self, names, obeys, throws, ending):
        self._turn([WORK[name] for name in names], throws, ending, compressing() if obeys else ())

    @rule(
        steps=st.integers(2, 7),
        last=st.sampled_from(["overflow", "overflows", "pruned"]),
        throws=throws,
        ending=endings,
    )
    def long_turn(self, steps, last, throws, ending):
        self._turn([*[WORK["talkative"]] * steps, WORK[last]], throws, ending)

    @precondition(lambda self: self.agent.window == WIDE)
    @rule(throws=throws, ending=endings)
    def heavy_turn(self, throws, ending):
        self._turn([HEAVY] * 5, throws, ending)

    @rule(turns=st.integers(2, 4), throws=throws, ending=endings)
    def climb_the_tiers(self, turns, throws, ending):
        for _ in range(turns - 1):
            self._turn([*compressing(), WORK["big"]], [], None)
            self.all_holds()
        self._turn(compressing(reach=0), throws, ending)

    @rule(
        deepest=st.sampled_from([3, 3, 2, 1, 0]),
        reach=st.sampled_from([-1, 0]),
        beside=st.booleans(),
        throws=throws,
        ending=endings,
    )
    def compress(self, deepest, reach, beside, throws, ending):
        self._turn([*compressing(deepest, reach, beside), WORK["big"]], throws, ending)

    @rule(mode=modes, regrets=st.booleans())
    def schedule(self, mode, regrets):
        self.agent.command(self.log, mode)
        if regrets and self.log.oracle.open_shake:
            self.cancel()

    @rule(mode=modes, throws=throws, ending=endings)
    def shake(self, mode, throws, ending):
        self.agent.command(self.log, mode)
        self._turn([], throws, ending)

    @precondition(lambda self: not self.log.oracle.open_shake)
    @rule(mode=st.sampled_from(Mode))
    def a_shake_does_what_its_preview_said(self, mode):
        oracle, line = self.log.oracle, "deep" if mode is Mode.DEEP else ""
        state, settings = self.shim.replay_of(self.log).state, Config.parse(self.shim.config).settings
        promised = selection.plan(state.surface, mode, Policy.of(settings)).freed
        shown = self.agent.command(self.log, f"{line} preview")
        assert "writes" not in shown
        assert not promised or f"{promised:,}" in shown["text"]
        self.agent.command(self.log, line)
        # A call that a crash left unfolded is folded first, and the shake then has less to do.
        shake, folds_first = oracle.open_shake, self._ends_with_compress()
        self._turn([], [], None)
        assert oracle.freed.get(shake, 0) == promised or folds_first

    @precondition(lambda self: self.log.oracle.surface and not self.log.oracle.open_shake)
    @rule(pick=picks, kind=targets, throws=throws, ending=endings | forks_in_a_batch)
    def shake_one(self, pick, kind, throws, ending):
        """It frees what its preview said, and all of that in one turn."""
        oracle, target = self.log.oracle, self._target(pick, kind)
        shown = self.agent.command(self.log, f"{target} preview")
        assert "writes" not in shown
        self.agent.command(self.log, target)
        shake, folds_first = oracle.open_shake, self._ends_with_compress()
        assert bool(shake) == ("would free" in shown["text"])
        self._turn([], throws, ending)
        if shake and not (throws or folds_first):
            assert f"would free {oracle.freed[shake]:,} tokens" in shown["text"]
            taken = set().union(*(oracle.under[seq] for seq in oracle.changed[shake]))
            [turn] = {oracle.turn_of[seq] for seq in taken}
            assert kind != "turn" or target == f"T{turn}"

    @precondition(lambda self: self.log.oracle.summaries)
    @rule(pick=picks, times=st.integers(1, 2), throws=throws, ending=endings | forks_in_a_batch)
    def correct(self, pick, times, throws, ending):
        """Nothing changes but the words of that one summary."""
        log, oracle, start = self.log, self.log.oracle, len(self.log.rows)
        place = oracle.surface.index(oracle.summaries[pick % len(oracle.summaries)])
        self.shim.throws = list(throws)
        for _ in range(times):
            surface, blocks = oracle.surface[:], self._blocks()
            ref, words = next(iter(texts_of(oracle.visible[place]))), f"Mended at {len(log.rows)}."
            reply = self.shim.correct(log, ref, "Corrected", f"{words} {AWKWARD[:30]}")
            if reply.get("error"):
                assert "injected append failure" in reply["text"]
            else:
                assert holds(oracle.visible[place], words)
            surface[place] = oracle.surface[place]
            assert (oracle.surface, self._blocks()) == (surface, blocks)
        self.shim.throws = []
        self._end(start, ending)

    @rule(mode=modes, pick=st.none() | picks, throws=throws, ending=endings | forks_in_a_batch)
    def shake_and_take_it_back(self, mode, pick, throws, ending):
        self.shake(mode, [], None)
        self.take_back(pick, throws, ending)

    @rule(pick=st.none() | picks, throws=throws, ending=endings)
    def take_back(self, pick, throws, ending):
        """An undo or, with a pick, a restore. It adds what its preview said."""
        oracle, was_pending = self.log.oracle, self.log.oracle.open_shake
        line = "undo" if pick is None else f"restore {self._removed_ref(pick)}"
        shown = self.agent.command(self.log, f"{line} preview")
        assert "writes" not in shown
        self.agent.command(self.log, line)
        restore, folds_first = oracle.open_shake, self._ends_with_compress()
        assert was_pending or bool(restore) != bool(shown.get("error"))
        self._turn([], throws, ending)
        if restore and not (was_pending or throws or folds_first):
            assert f"would add {-oracle.freed[restore]:,} tokens" in shown["text"]

    @precondition(lambda self: self.log.rows)
    @rule(
        pick=picks, kind=targets, then=st.sampled_from([None, "", "deep", "compress"]), regrets=st.booleans()
    )
    def pin(self, pick, kind, then, regrets):
        """It may come between the scheduling of a shake and its run."""
        if then in ("", "deep"):
            self.agent.command(self.log, then)
        self.agent.command(self.log, f"pin {self._target(pick, kind)}")
        if then is not None:
            self._turn(compressing() if then == "compress" else [], [], None)
        if regrets and self.log.oracle.pins:
            self.unpin(pick)

    @precondition(lambda self: self.log.oracle.pins)
    @rule(pick=picks)
    def unpin(self, pick):
        pins = self.log.oracle.pins
        target = list(pins)[pick % len(pins)]
        self.agent.command(self.log, f"unpin {target}")
        assert target not in pins

    @precondition(lambda self: self.log.oracle.open_shake)
    @rule()
    def cancel(self):
        shake = self.log.oracle.open_shake
        before = self.log.oracle.shakes[shake]
        self.agent.command(self.log, "cancel")
        assert self.log.oracle.shakes[shake] == ("cancelled" if before == "scheduled" else before)

    @rule(keep=st.integers(0, 8), ending=endings)
    def host_compacts(self, keep, ending):
        start = len(self.log.rows)
        self.log.compact(keep)
        self._end(start, ending)

    @precondition(lambda self: self.log.rows)
    @rule(cut=cuts)
    def fork_anywhere(self, cut):
        self._end(0, ("fork", cut))

    @precondition(lambda self: len(self.logs) > 1)
    @rule(engine_dies=st.booleans())
    def switch_branch(self, engine_dies):
        self.logs.append(self.logs.pop(0))
        if engine_dies:
            self.shim.restart()

    @invariant()
    def all_holds(self):
        if self.checked.get(self.log, (None,))[0] != len(self.log.rows):
            self._state_equals_a_fresh_replay_and_the_oracle()
            self._removed_text_reads_back_and_nothing_else_does()
            assert not self.log.oracle.unpaired()

    def teardown(self):
        self.ids.stop()
        self.collect([log.rows for log in self.logs if log.rows], self.cut_logs)

    def _turn(self, moves, throws, ending, when_woken=()):
        log, start = self.log, len(self.log.rows)
        self.shim.throws = list(throws)
        self.agent.prompt(log, filler(300, start), moves, when_woken)
        self.shim.throws = []
        assert log.oracle.owed <= {message["id"] for message in log.inbox}, "a prompt was lost"
        self._end(start, ending)

    def _end(self, start, ending):
        """Crash or fork after any event since `start`. Half the cuts aim at the inside of a batch."""
        rows = self.log.rows
        if not ending or start == len(rows):
            return
        how, (in_batch, index) = ending
        seqs = range(start, len(rows))
        aimed = [seq for seq in seqs if in_batch and _is_in_batch(rows[seq])] or seqs
        kept = rows[: aimed[index % len(aimed)] + 1]
        self.known_refs |= self.log.oracle.removed.keys()
        if how == "fork":
            self.logs.append(HostLog.forked(kept))
        else:
            self.cut_logs.append(kept)
            self.logs[-1] = HostLog.resumed(kept)
            self.shim.restart()
        self.shim.opened(self.log, answered_in_time=index % 2 == 0)

    def _target(self, pick, kind):
        if kind == "turn":
            return f"T{max(1, self.log.turn_number - pick % 4)}"
        refs = [ref for message in self.log.oracle.visible for ref in texts_of(message)]
        return refs[-1 - pick % len(refs)] if refs and kind == "in context" else self._removed_ref(pick)

    def _blocks(self):
        tiers = self.shim.replay_of(self.log).state.layout.tiers
        return [
            (level, block.coverage, [node.seq for node in summarised_by(block)])
            for level, tier in tiers.items()
            for block in tier.blocks
        ]

    def _removed_ref(self, pick):
        """One of the newest, which a summary is less likely to cover."""
        refs = list(self.log.oracle.removed)[-8:] or ["shake:2:000000000000"]
        return refs[pick % len(refs)]

    def _ends_with_compress(self):
        return any(b.get("name") == "compress" for m in self.log.oracle.visible[-2:] for b in m["content"])

    def _state_equals_a_fresh_replay_and_the_oracle(self):
        if not self.log.rows:
            return
        live, oracle = self.shim.replay_of(self.log), self.log.oracle
        assert _fingerprint(live) == _fingerprint(Replay(self.log.rows))
        assert [node.seq for node in live.state.surface] == oracle.surface
        assert live.state.surface.tokens == oracle.tokens
        phases = {shake.id: shake.phase.replace("executing", "started") for shake in live.shakes.all}
        assert phases == oracle.shakes
        assert live.pins.targets == live.state.surface.pins.keys() == oracle.pins.keys()
        assert not live.store.skipped

    def _removed_text_reads_back_and_nothing_else_does(self):
        """Each branch reads a ref once for each answer that the ref should have."""
        oracle = self.log.oracle
        _, seen = self.checked.get(self.log, (0, set()))
        self.checked[self.log] = len(self.log.rows), seen
        self.known_refs |= oracle.removed.keys()
        self.known_refs.update(ref for message in oracle.visible[-2:] for ref in texts_of(message))
        for ref in self.known_refs:
            if (expectation := (ref, ref in oracle.removed)) not in seen:
                seen.add(expectation)
                assert self._read(ref) == oracle.removed.get(ref)
        for seq in oracle.surface:
            if self.log.rows[seq]["surfaceOp"] != "append" and seq not in seen:
                seen.add(seq)
                self._check_refs_in(oracle.messages[seq])
                if oracle.messages[seq]["source"]["kind"] == "dsh-ebb-excerpt":
                    self._check_all_is_reachable_from(seq)

    def _check_refs_in(self, replacement):
        if replacement["source"]["kind"] == RESTORED:
            return  # The oracle checks what it quotes, and any other ref in it is quoted text.
        if replacement["role"] != "tool" or words_of(replacement).startswith("[Removed "):
            for line in words_of(replacement).split("\n"):
                # The last ref of a line is ours. One before it is an argument that the model wrote.
                assert all(self._read(ref) is not None for ref in REF.findall(line)[-1:])

    def _check_all_is_reachable_from(self, excerpt):
        """By following refs alone, down to one that gives exactly the text."""
        oracle = self.log.oracle
        missing = set(oracle.unquoted_by(excerpt)) - {""}
        refs, followed = REF.findall(words_of(oracle.messages[excerpt])), set()
        while missing:
            assert refs, "no ref leads to a removed text"
            if (ref := refs.pop()) not in followed:
                followed.add(ref)
                text = self._read(ref) or ""
                missing.discard(text)
                refs += REF.findall(text)

    def _read(self, ref):
        text, offset = "", 0
        while offset is not None:
            arguments = {"ref": ref, "offset": offset}
            reply = self.shim.ask(self.log, op="tool", name="shake_read", arguments=arguments)
            if reply.get("error"):
                return None
            page = json.loads(reply["text"])
            text, offset = text + page["text"], page["nextOffset"]
        return text


def _is_in_batch(row):
    return row["type"].startswith(("plugin:", "compaction/")) or isinstance(row.get("surfaceOp"), dict)


def _fingerprint(replay):
    state, layout = replay.state, replay.state.layout
    return (
        [(node.seq, node.turn, node.tokens, node.heading, node.coverage) for node in state.surface],
        replace(layout, tiers={}, turns={}),
        [([block.seq for block in tier.blocks], tier.tokens, tier.size) for tier in layout.tiers.values()],
        {number: (turn.tokens, turn.messages) for number, turn in layout.turns.items()},
        list(state.recall.targets),
        (state.position, state.meter, state.latches, state.inbox, state.ledger.rent, state.ledger.saved),
        (replay.shakes, replay.pins, replay.operations),
    )
