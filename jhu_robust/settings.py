"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, and an unknown key is an error.

    Cache keys leave out values that equal their default, so that adding a setting invalidates
    nothing. A default therefore never changes once released.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
