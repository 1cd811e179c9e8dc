"""Guards a function against running twice, and calls onceward's API."""
from .client import Client, Page, Record
from .errors import Denied, Error, Held, NoResult, NotApplied, Refused, Unavailable
from .functions import guard

__all__ = ["Client", "Denied", "Error", "Held", "NoResult", "NotApplied", "Page", "Record",
           "Refused", "Unavailable", "guard"]
