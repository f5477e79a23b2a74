"""Games that were written for other libraries. Neither library is imported here."""

from prunus.games.adapters.easyai import Negamax, from_easyai
from prunus.games.adapters.openspiel import from_openspiel

__all__ = ["Negamax", "from_easyai", "from_openspiel"]
