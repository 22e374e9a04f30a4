"""Seeded stratified programs in Soufflé's Datalog, with edits of their inputs."""

import random

INPUTS = {"a": 1, "b": 2, "c": 2}
FIELDS = "xyz"


def declaration(name, arity):
    return f".decl {name}({', '.join(f'{field}: number' for field in FIELDS[:arity])})"


class Rule:
    """Atoms of `readable` bind its variables. It negates and aggregates only the `lower` relations."""

    def __init__(self, dice, readable, lower):
        self.dice, self.lower, self.bound, self.made = dice, lower, [], 0
        self.body = [self.atom(readable, self.binding) for _ in range(dice.choice([1, 2, 2, 3]))]
        self.body += [dice.choice(self.extras())() for _ in range(dice.choice([0, 0, 1, 1, 2]))]

    def extras(self):
        return [self.negation, self.negation, self.comparison, self.choice, self.computation, self.aggregate]

    def fresh(self):
        self.made += 1
        return f"v{self.made}"

    def binding(self):
        if self.bound and self.dice.random() < 0.45:
            return self.known()
        self.bound.append(self.fresh())
        return self.bound[-1]

    def known(self):
        return self.dice.choice(self.bound) if self.dice.random() < 0.9 else str(self.dice.randrange(3))

    def known_or_any(self):
        return self.dice.choice([self.known(), self.known(), "_"])

    def atom(self, relations, argument):
        name = self.dice.choice(sorted(relations))
        return f"{name}({', '.join(argument() for _ in range(relations[name]))})"

    def negation(self):
        return "!" + self.atom(self.lower, self.known_or_any)

    def comparison(self):
        return f"{self.known()} {self.dice.choice(['!=', '<', '>='])} {self.known()}"

    def choice(self):
        return f"({self.comparison()}; {self.atom(self.lower, self.known_or_any)})"

    def define(self, value):
        self.bound.append(self.fresh())
        return f"{self.bound[-1]} = {value}"

    def computation(self):
        return self.define(self.dice.choice([f"({self.known()} + 1) % 4", f"range(0, {self.known()} % 3)"]))

    def aggregate(self):
        own = self.fresh()
        kind = self.dice.choice(["count", f"sum {own}", f"min {own}", f"max {own}"])
        name = self.dice.choice(sorted(self.lower))
        arguments = [*(self.known_or_any() for _ in range(self.lower[name] - 1)), own]
        return self.define(f"({kind} : {{ {name}({', '.join(arguments)}) }}) % 5")

    def text(self, name, arity):
        return f"{name}({', '.join(self.known() for _ in range(arity))}) :- {', '.join(self.body)}."


def program(seed):
    """Its text, and the names of its outputs."""
    dice = random.Random(seed)
    lines = [f"{declaration(name, arity)} .input {name}" for name, arity in INPUTS.items()]
    lower = dict(INPUTS)
    for stratum in range(dice.randint(1, 3)):
        own = {f"r{stratum}{n}": dice.choice([1, 2, 2, 3]) for n in range(dice.randint(1, 2))}
        for name, arity in own.items():
            lines += [f"{declaration(name, arity)} .output {name}", Rule(dice, lower, lower).text(name, arity)]
            lines += [Rule(dice, own | {"b": 2}, lower).text(name, arity) for _ in range(dice.randint(0, 2))]
        lower |= own
    return "\n".join(lines) + "\n", sorted(lower.keys() - INPUTS.keys())


def history(seed, ticks):
    """The facts of each input after each tick."""
    dice = random.Random(seed)
    facts = {name: frozenset() for name in INPUTS}
    for tick in range(ticks):
        for name, arity in INPUTS.items():
            toggled = {tuple(dice.choices(range(4), k=arity)) for _ in range(dice.randrange(3 if tick else 9))}
            facts = facts | {name: facts[name] ^ toggled}
        yield facts
