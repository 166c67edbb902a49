import pytest

from tests.support.talk import Talk


@pytest.fixture(params=[False, True], ids=["n-grams", "encoder"])
async def talk(request, tmp_path, encoder):
    async with Talk(tmp_path, encoder=encoder if request.param else None) as talk:
        yield talk
