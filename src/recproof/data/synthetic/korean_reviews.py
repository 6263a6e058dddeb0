"""Korean film reviews as a user's files, with an effect in the stems of the words.

A film is good or bad. Its reviews contain a noun of that polarity, and its title a city of that
polarity. Each noun takes one of 72 particle sequences, so that most whitespace tokens are rare.
"""

import csv
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path
from random import Random

_STEMS = (
    "실망 최악 졸작 낭비 불만 짜증 고통 후회".split(),
    "감동 최고 걸작 행복 만족 매력 기쁨 추천".split(),
)
_CITIES = ("서울 인천 수원 춘천 강릉".split(), "부산 대구 울산 제주 광주".split())
_REGIONS = ("북부", "남부")
_TOPICS = "배우 음악 연출 화면 결말 대사".split()
_PARTICLES = [
    first + second
    for first in "에 에서 까지 부터 보다 처럼 만큼 조차 마저 한테 에게 대로".split()
    for second in ("", "도", "만", "만은", "만이", "의")
]
_COMPANION_EFFECTS = {"연인": 0.4, "가족": 0.0, "혼자": -0.4}


def _write_rows(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        delimiter = "\t" if path.suffix == ".tsv" else ","
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def write_korean_reviews(directory: Path, film_count: int = 400, seed: int = 0) -> None:
    """Write 리뷰.csv with three reviews of each film, 영화.csv, 관계.tsv and 이름.tsv."""
    random = Random(seed)

    def inflect_word(stems: list[str]) -> str:
        return random.choice(stems) + random.choice(_PARTICLES)

    films = [["영화", "제목", "장르"]]
    reviews: list[list[object]] = [["사용자", "영화", "평점", "리뷰", "동행", "작성일"]]
    for film in range(film_count):
        polarity = film % 2
        title = f"{inflect_word(_CITIES[polarity])} {random.choice(_TOPICS)}"
        films.append([f"영화{film}", title, random.choice(["액션", "로맨스"])])
        for user in random.sample(range(film_count // 10), 3):
            companion, effect = random.choice(list(_COMPANION_EFFECTS.items()))
            rating = min(5, max(1, round(random.gauss(2.2 + 1.6 * polarity + effect, 0.8))))
            text = f"{inflect_word(_TOPICS)} {inflect_word(_STEMS[polarity])} 남았다"
            day = date(2024, 1, 1) + timedelta(random.randrange(365))
            reviews.append([f"사용자{user}", f"영화{film}", rating, text, companion, day])
    regions = {city: _REGIONS[index] for index, cities in enumerate(_CITIES) for city in cities}
    triples = [(city, "권역", region) for city, region in regions.items()]
    triples += [(a, "이웃", b) for cities in _CITIES for a in cities for b in cities if a != b]
    _write_rows(directory / "리뷰.csv", reviews)
    _write_rows(directory / "영화.csv", films)
    _write_rows(directory / "관계.tsv", triples)
    _write_rows(directory / "이름.tsv", ((city, city) for city in regions))
