import pytest

from seidkit.store import MemoryStore, SqliteStore
from seidkit.testing import StoreContract


class TestMemoryStore(StoreContract):
    @pytest.fixture
    def make_store(self):
        return MemoryStore


class TestSqliteStore(StoreContract):
    examples = 10

    @pytest.fixture
    def make_store(self, tmp_path_factory):
        return lambda: SqliteStore(tmp_path_factory.mktemp("store") / "store.db")
