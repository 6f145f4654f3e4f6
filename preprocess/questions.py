"""Section 3.2, first half: sampled question-answer pairs for each proposition."""

import collections
import dataclasses
import re
from collections.abc import Mapping, Sequence

from tatagen.blueprints import BlueprintFile, Pair, Proposition
from tatagen.inference.decoding import Decoding
from tatagen.preprocess.profile import Questions, fill
from tatagen.preprocess.prompting import Prompter

_ANSWER_TOKENS = 32


def generate_pairs(file: BlueprintFile, settings: Questions, ask: Prompter) -> BlueprintFile:
    """Gives each proposition its candidate pairs. A malformed output is a pair with an empty part."""
    samples = _sample(
        [fact.text for entry in file.entries for fact in entry.propositions or ()], settings, ask
    )
    if settings.answer_prompt:
        pairs = _answer(samples, settings.answer_prompt, settings, ask)
    else:
        pairs = {
            fact: [split_pair(text, settings.question_separator) for text in samples[fact]]
            for fact in samples
        }

    entries, made = [], []
    for entry in file.entries:
        facts = tuple(
            Proposition(text=p.text, candidates=tuple(pairs[p.text])) for p in entry.propositions or ()
        )
        entries.append(dataclasses.replace(entry, propositions=facts, blueprint=None))
        made += [pair for fact in facts for pair in pairs[fact.text]]
    counts = {"pairs": len(made), "incomplete_pairs": sum(not (p.answer and p.question) for p in made)}
    return file.after("questions", entries, settings=dataclasses.asdict(settings), counts=counts)


def split_pair(output: str, separator: str) -> Pair:
    """Reads `question <sep> answer`. Without exactly one separator there is no answer."""
    question, *answers = output.split(separator)
    return Pair(answer=answers[0] if len(answers) == 1 else "", question=question)


def _sample(facts: Sequence[str], settings: Questions, ask: Prompter) -> dict[str, list[str]]:
    samples: dict[str, list[str]] = {fact: [] for fact in facts}
    requests: dict[tuple[str, int], dict[str, str]] = collections.defaultdict(dict)
    for fact in samples:
        for request in settings.openings_for(fact).items():
            requests[request][fact] = fill(settings.question_prompt, proposition=fact)
    for (opening, count), prompts in sorted(requests.items()):
        outputs = ask(
            prompts.values(),
            label=f"Questions ({opening}...)" if opening else "Questions",
            model=settings.question_model,
            decoding=settings.decoding,
            count=count,
            opening=opening,
        )
        for fact, prompt in prompts.items():
            samples[fact] += outputs[prompt]
    return samples


def _answer(
    questions: Mapping[str, Sequence[str]], prompt: str, settings: Questions, ask: Prompter
) -> dict[str, list[Pair]]:
    """Has a model that writes only questions answer each from its proposition, greedily."""
    prompts = {
        (fact, question): fill(prompt, proposition=fact, question=question)
        for fact, sampled in questions.items()
        for question in sampled
    }
    decoding = Decoding(max_new_tokens=_ANSWER_TOKENS, repetition_penalty=1.0, decode_batch_size=32)
    answers = ask(prompts.values(), label="Answers", model=settings.question_model, decoding=decoding)

    def pair(fact: str, question: str) -> Pair:
        (answer,) = answers[prompts[fact, question]]
        return Pair(
            answer="" if answer == settings.no_answer else _without_half_brackets(answer), question=question
        )

    return {fact: [pair(fact, question) for question in sampled] for fact, sampled in questions.items()}


def _without_half_brackets(answer: str) -> str:
    """An answer without the brackets that it was copied from between, as in `(14%`."""
    if re.fullmatch(r"\([^()]*\)?|[^()]*\)[.,]?", answer):
        return answer.rstrip(".,").strip("()")
    return answer
