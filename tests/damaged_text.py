"""Seeded damage to the text of a model."""

import random

import tsplug


def assert_model_or_input_error(read, sample, pieces, rounds):
    chance = random.Random(sample)
    for _ in range(rounds):
        text = sample
        for _ in range(chance.choice([1, 1, 2, 4])):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 3, 9]) :]
        try:
            model = read(text)
        except tsplug.InputError:
            continue
        assert model.text.startswith(model.name), text
