from storefront.models.billing import BillingDetails
from storefront.models.enquiry import Enquiry
from storefront.models.sign_in_code import SignInCode
from storefront.models.tokens import ApiToken
from storefront.models.watch import Watch

__all__ = ["ApiToken", "BillingDetails", "Enquiry", "SignInCode", "Watch"]
