"""What a provider says, in the one shape that the recorder takes. Statuses are spelled as Stripe's are."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Self

from core.money import Money
from payments.models import Attempt


@dataclass(frozen=True)
class Metadata:
    """What we write on an attempt, and expect to read on its payment."""

    shop: str
    order: str
    attempt: str
    domain: str
    # Of a lease, such as "3-12". It places a payment whose attempt a restored backup lacks.
    instalments: str = ""

    @classmethod
    def on(cls, record: Mapping[str, Any]) -> Self:
        metadata = record.get("metadata") or {}
        return cls(*(str(metadata.get(f"domainseal_{each.name}", "")) for each in fields(cls)))

    def as_metadata(self) -> dict[str, str]:
        return {f"domainseal_{key}": value for key, value in vars(self).items() if value}


@dataclass(frozen=True)
class Receipt:
    """Money has arrived."""

    provider: str
    payment_id: str
    amount: Money
    # False if the provider's figure has a fraction that the currency lacks.
    is_exact: bool = True


@dataclass(frozen=True)
class AttemptReport:
    # The provider's name for the attempt. Empty for money that came without one.
    id: str
    status: Attempt.Status
    metadata: Metadata
    # Given exactly if it is paid.
    receipt: Receipt | None = None
    # Where the buyer pays, if that is not on the order page.
    url: str = ""
    # The provider's own words, for staff to read if the status is unexpected.
    evidence: Mapping[str, str] = field(default_factory=dict)
    # As `Attempt.instructions`, while a transfer is awaited.
    instructions: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PaymentReport:
    id: str
    status: str
    received: Money
    metadata: Metadata
    charge_id: str = ""
    method: str = ""
    three_d_secure: str = ""
    fee: Money | None = None
    charged_at: datetime | None = None
    review_id: str = ""
    # "open", or the reason for which the review was closed.
    review_status: str = ""
    # The provider's own summary of what its lists of refunds and disputes should hold.
    refunded_minor: int = 0
    disputed: bool = False
    customer_id: str = ""


@dataclass(frozen=True)
class RefundReport:
    id: str
    payment_id: str
    amount: Money
    status: str
    # Empty if it was made without the shop.
    intent_id: str
    created: datetime | None
    to_cash_balance: bool = False


@dataclass(frozen=True)
class DisputeReport:
    id: str
    payment_id: str
    amount: Money
    status: str
    reason: str
    due_by: datetime | None
    funds_withdrawn: bool
    fee: Money | None
    created: datetime | None


@dataclass(frozen=True)
class FetchedPayment:
    """Everything about one payment that can change. `intent` is None if the provider does not know it."""

    payment_id: str
    began_at: datetime
    intent: PaymentReport | None
    refunds: tuple[RefundReport, ...] = ()
    disputes: tuple[DisputeReport, ...] = ()
    fraud_warnings: tuple[str, ...] = ()
    reversible_until: datetime | None = None
