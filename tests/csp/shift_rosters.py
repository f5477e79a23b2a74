"""Small random rosters in Curtois and Qu's format."""

import random


def roster_text(seed, people=3, days=7, shifts=2):
    rng, names = random.Random(seed), "ELN"[:shifts]
    lines = ["SECTION_HORIZON", str(days), "SECTION_SHIFTS"]
    for at, name in enumerate(names):
        lines.append(f"{name},{rng.choice([480, 480, 600, 720])},{'|'.join(names[:at])}")
    lines.append("SECTION_STAFF")
    for person in range(people):
        quotas = "|".join(f"{name}={rng.choice([days, days, days // 3])}" for name in names)
        most = 120 * rng.randint(2 * days, 3 * days)
        runs = rng.randint(3, 5), rng.randint(1, 2), rng.randint(1, 2), rng.randint(0, 2)
        lines.append(f"p{person},{quotas},{most},{max(most - 1500, 0)},{','.join(map(str, runs))}")
    lines.append("SECTION_DAYS_OFF")
    lines += [f"p{person},{rng.randrange(days)}" for person in range(people)]
    for section in "ON", "OFF":
        lines.append(f"SECTION_SHIFT_{section}_REQUESTS")
        for _ in range(2 * people):
            request = rng.randrange(days), rng.choice(names), rng.randint(1, 3)
            lines.append(f"p{rng.randrange(people)},{','.join(map(str, request))}")
    lines.append("SECTION_COVER")
    for day in range(days):
        lines += [f"{day},{name},{rng.randint(0, people // 2)},20,1" for name in names]
    return "\n".join(lines) + "\n"
