"""Damages sound inputs at random, the way faulty exports and broken transfers do."""

import io
import zipfile


def words(text):
    return text.split(" ")


ANYWHERE = [
    *"\0\t\n\r \"'\\,;|.-+%$&<>{}[]:#=/`",
    *"\x1a\x85\xa0\u0301\u2028\u200b\ufeff\u0663\u00b2\u0130ßſ😀",
    "\r\n",
]
NUMBERS = words(f"0 -1 255 65536 1048577 2147483648 4294967296 1e999 -1E-999 NaN inf 0.0000001 {'9' * 30} {'9' * 5000}")


def mutate(random, data, vocabulary, others=()):
    """Bytes with a few edits. `others` are inputs to borrow stretches from."""
    tokens = [*ANYWHERE, *NUMBERS, *vocabulary * 3]
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 0, 1, 1, 2, 4, 12, 60])
        donor = random.choice([data, *others])
        token = random.choice(tokens).encode()
        edits = {
            token: 8,
            b"": 3,
            random.randbytes(len(data[start:end])): 1,
            b"\xff" * len(data[start:end]): 0.3,
            donor[(at := random.randint(0, len(donor))) : at + random.randint(1, 80)]: 3,
            (data[start:end] or token)[:20] * random.choice([2, 3, 70, 3000]): 1,
        }
        tail = b"" if random.random() < 0.03 else data[end:]
        data = data[:start] + random.choices(list(edits), list(edits.values()))[0] + tail
    return data


def mutate_text(random, texts, vocabulary):
    seeds = [text.encode() for text in texts]
    return mutate(random, random.choice(seeds), vocabulary, seeds).decode(errors="ignore")


def mutate_in_place(random, data):
    """For binary formats, whose offsets would break at the first inserted byte."""
    edited = bytearray(data)
    used = [place for place, byte in enumerate(data) if byte not in (0, 255)]
    for _ in range(random.randint(1, 4)):
        edited[min(random.choice(used) + random.randint(0, 3), len(data) - 1)] = random.choice(
            [0, 1, 127, 128, 255, random.randrange(256)]
        )
    return bytes(edited)


def mutate_archive(random, data, vocabulary):
    """One part is edited and packed again, so that the damage gets past the checksums."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = random.choices(list(parts), [8 if "sheet" in name or "content" in name else 1 for name in parts])[0]
    pieces = parts[name].replace(b">", b">\0").replace(b"<", b"\0<").replace(b'"', b'\0"\0').split(b"\0")
    values = [place for place, piece in enumerate(pieces) if piece and piece[:1] not in b'<>" /']
    if values and random.random() < 0.7:
        for place in random.choices(values, k=2):
            pieces[place] = random.choice([*NUMBERS, *vocabulary]).encode()
        parts[name] = b"".join(pieces)
    else:
        parts[name] = mutate(random, parts[name], vocabulary)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def mutate_tree(random, tree, values):
    """A definition with one of its values replaced."""
    if not tree or not isinstance(tree, dict | list) or random.random() < 0.08:
        if isinstance(tree, str) and random.random() < 0.5:
            return mutate_text(random, [tree], [])
        return random.choice(values)
    key = random.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    edited = tree.copy()
    edited[key] = mutate_tree(random, tree[key], values)
    return edited
