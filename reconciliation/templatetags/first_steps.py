from django import template

from reconciliation.first_steps import Step, steps_left

register = template.Library()


@register.inclusion_tag("admin/seller/first_steps.html", takes_context=True)
def first_steps(context: template.RequestContext) -> dict[str, list[Step]]:
    """Only an owner can take them."""
    return {"steps": steps_left() if context.request.user.is_superuser else []}
