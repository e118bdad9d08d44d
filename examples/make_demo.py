"""Writes gold/demo and examples/teams: `python examples/make_demo.py`.

The sentences are filled-in templates, written and labelled by a language model. The predictions are
simulated: the gold with random errors, more of them on items that are drawn as hard.
"""

import random
from pathlib import Path

ROOT = Path(__file__).parent.parent
TEAMS = {"large": (0.10, 3), "base": (0.13, 3), "small": (0.30, 3), "one-seed": (0.18, 1)}  # error rate, runs

CROATIAN = {
    "per": ["Marko Marulić", "Tin Ujević", "Miroslav Krleža", "Marija Jurić Zagorka", "Tesla", "Meštrović"],
    "loc": ["Zagreb", "Split", "Slavonski Brod", "Dugi otok", "Osijek", "Mali Lošinj", "Zadar"],
    "org": ["Matica hrvatska", "Hrvatski sabor", "Hajduk", "Hrvatska pošta", "Jadrolinija", "Crveni križ"],
    "sentences": [
        "{per} često putuje u {loc} .",
        "{org} danas otvara izložbu .",
        "{org} na proljeće dolazi u {loc} .",
        "U školi učimo tko je {per} .",
        "{loc} i {loc} očekuju kišu .",
        "{per} je tema skupa koji priprema {org} .",
        "Sutra će biti sunčano i toplo .",
    ],
}
SERBIAN = {
    "per": ["Ivo Andrić", "Desanka Maksimović", "Mihajlo Pupin", "Vuk Karadžić", "Nušić", "Milanković"],
    "loc": ["Beograd", "Novi Sad", "Niš", "Gornji Milanovac", "Kragujevac", "Zlatibor"],
    "org": ["Matica srpska", "Narodna banka Srbije", "Partizan", "Crvena zvezda", "Narodni muzej"],
    "sentences": [
        "{per} rado posećuje {loc} .",
        "{org} sledeće nedelje slavi jubilej .",
        "{org} stiže u {loc} pre podne .",
        "Deca već znaju ko je {per} .",
        "{loc} ima lepo vreme , a {loc} sneg .",
        "{per} je tema predavanja koje organizuje {org} .",
        "Voz kasni dvadeset minuta .",
    ],
}
THINGS = ["Film", "Koncert", "Ručak", "Hotel", "Roman", "Izlet", "Kurs", "Festival"]
OPINIONS = {"užasan": 0.4, "loš": 1.2, "dosadan": 1.6, "prosečan": 2.5, "dobar": 3.6, "odličan": 4.6}
OPENINGS = {"": 1.0, "Iskreno rečeno: ": 1.1, "Možda grešim: ": 0.7, "Svi se slažu: ": 1.15}
SUBJECTS = ["A menina", "O professor", "Uma senhora", "O pescador", "A médica", "Um turista", "O vizinho"]
PLACES = ["no parque", "na cozinha", "perto do rio", "na varanda"]
ACTIONS = [  # a phrase, what it entails, and its paraphrase
    ("come uma maçã", "come uma fruta", "está comendo uma maçã"),
    ("toca violão", "toca um instrumento", "está tocando violão"),
    ("lê um romance", "lê um livro", "está lendo um romance"),
    ("bebe café", "bebe alguma coisa", "toma café"),
    ("rega as rosas", "rega flores", "está regando as rosas"),
]
RELATIONS = ["None", "Entailment", "Paraphrase"]


def entities(words, rng):
    """Sentences as lists of (phrase, type)."""
    sentences = {}
    while len(sentences) < 120:
        slots = rng.choice(words["sentences"]).split()
        phrases = [(rng.choice(words[s[1:-1]]), s[1:-1]) if s[0] == "{" else (s, None) for s in slots]
        if len(set(phrases)) == len(phrases):
            sentences[tuple(phrases)] = None
    return list(sentences)


def conll(sentences, mistake=lambda sentence, kind, size: [kind] * size):
    lines = []
    for number, sentence in enumerate(sentences):
        for phrase, kind in sentence:
            kinds = mistake(number, kind, len(phrase.split()))
            for at, (token, found) in enumerate(zip(phrase.split(), kinds, strict=True)):
                prefix = "I-" if at and kinds[at - 1] == found else "B-"
                lines.append(f"{token}\t{prefix + found if found else 'O'}")
        lines.append("")
    return "\n".join(lines)


def sentiment(rng):
    rows = [
        (
            f"{2.5 + (value - 2.5) * force:.1f}",
            f"{opening}{thing.lower() if opening else thing} je bio {word}.",
        )
        for thing in THINGS
        for word, value in OPINIONS.items()
        for opening, force in OPENINGS.items()
    ]
    return rng.sample(rows, 180)


def entailment(rng):
    rows = []
    for subject in SUBJECTS:
        for place in PLACES:
            for at, (action, weaker, same) in enumerate(ACTIONS):
                hypotheses = [f"{ACTIONS[at - 1][0]} {place}", weaker, f"{same} {place}"]
                text = f"{subject} {action} {place}."
                rows += [(r, text, f"{subject} {h}.") for r, h in zip(RELATIONS, hypotheses, strict=True)]
    return rng.sample(rows, 240)


def tsv(header, rows):
    return "".join("\t".join(row) + "\n" for row in [header, *((str(n), *r) for n, r in enumerate(rows, 1))])


def simulated_run(gold, hardness, rate, rng):
    def errs(item, scale=1.0):
        return rng.random() < rate * scale * hardness[item]

    def mistake(sentence, kind, size):
        if not errs(sentence, 1 if kind else 0.03):
            return [kind] * size
        other = rng.choice([k for k in ("per", "loc", "org") if k != kind])
        return rng.choice([[other] * size, [None] * size, [kind] * (size - 1) + [None]]) if kind else [other]

    scores = [
        [f"{min(max(rng.gauss(0.4 + 0.84 * float(row[0]), 0.25 + rate * 2.5 * hardness[at]), 0), 5):.2f}"]
        for at, row in enumerate(gold["demo-sentiment"])
    ]
    labels = [
        [rng.choice([r for r in RELATIONS if r != row[0]]) if errs(at, 1.3) else row[0]]
        for at, row in enumerate(gold["demo-entailment"])
    ]
    return {
        "demo-ner-hr/seed{}.conll": conll(gold["demo-ner-hr"], mistake),
        "demo-ner-sr/seed{}.conll": conll(gold["demo-ner-sr"], mistake),
        "demo-sentiment/seed{}.tsv": tsv(["id", "prediction"], scores),
        "demo-entailment/seed{}.tsv": tsv(["id", "prediction"], labels),
    }


def main():
    rng = random.Random(1)
    gold = {
        "demo-ner-hr": entities(CROATIAN, rng),
        "demo-ner-sr": entities(SERBIAN, rng),
        "demo-sentiment": sentiment(rng),
        "demo-entailment": entailment(rng),
    }
    files = {
        "gold/demo/demo-ner-hr.conll": conll(gold["demo-ner-hr"]),
        "gold/demo/demo-ner-sr.conll": conll(gold["demo-ner-sr"]),
        "gold/demo/demo-sentiment.tsv": tsv(["id", "label", "text"], gold["demo-sentiment"]),
        "gold/demo/demo-entailment.tsv": tsv(["id", "label", "text", "hypothesis"], gold["demo-entailment"]),
    }
    hardness = [rng.expovariate(1) for _ in range(240)]
    for team, (rate, runs) in TEAMS.items():
        for seed in range(1, runs + 1):
            run = simulated_run(gold, hardness, rate, rng)
            files |= {f"examples/teams/{team}/{path.format(seed)}": text for path, text in run.items()}
    for path, text in files.items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_bytes(text.encode())


if __name__ == "__main__":
    main()
