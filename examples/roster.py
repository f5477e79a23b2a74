"""A week of shifts for five nurses, with rules that must hold and wishes that should."""

from prunus.csp import Model, cardinality, count

NURSES = ["Ada", "Ben", "Cleo", "Dev", "Eve"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def roster(most_shifts=5):
    model = Model()
    week = {nurse: model.vars(nurse, len(DAYS), ["off", "day", "night"]) for nurse in NURSES}

    for d, day in enumerate(DAYS):
        on_duty = [shifts[d] for shifts in week.values()]
        staffed = cardinality(on_duty, {"day": 2, "night": 1})
        model.require(staffed, name=f"{day} has two by day and one by night")

    for nurse, shifts in week.items():
        worked = len(DAYS) - count(shifts, "off")
        model.require(worked <= most_shifts, name=f"{nurse} works at most {most_shifts} shifts")
        rested = (shifts[:-1] == "night").implies(shifts[1:] != "day")
        model.require(rested, name=f"{nurse} sleeps after a night")
        model.prefer(count(shifts, "night") <= 2, weight=3, name=f"{nurse} has at most two nights")
        model.prefer(
            lambda saturday, sunday: (saturday == "off") == (sunday == "off"),  # any function
            shifts[5],
            shifts[6],
            name=f"{nurse}'s weekend is not split",
        )

    model.require(count(week["Eve"], "night") == 0, name="Eve works no nights")
    for nurse, weight in [("Ada", 3), ("Ben", 2), ("Cleo", 1)]:
        model.prefer(week[nurse][4] == "off", weight=weight, name=f"{nurse} has Friday off")
    return model


if __name__ == "__main__":
    result = roster().solve(seconds=10)
    for label, row in [("", DAYS), *result.solution.items()]:
        print("".join(f"{cell:7}" for cell in [label, *row]).rstrip())
    print(
        f"{result.status}, with a penalty of {result.objective} for: {', '.join(result.violated)}"
    )
