"""Which items the projects and assortments hold."""

from loader_admin.models import Assortment, Project, Record, RecordCount
from pipeline.definitions.schema import assortment_scope, project_scope

ProjectOrAssortment = Project | Assortment


def member_counts() -> dict[ProjectOrAssortment, int]:
    """How many members each project and assortment has."""
    counts = dict(RecordCount.objects.values_list("scope", "count"))
    return {container: counts.get(scope, 0) for scope, container in _by_scope().items()}


def memberships(item_id: str) -> list[tuple[ProjectOrAssortment, Record]]:
    """Each project and assortment that holds the item, with its membership. Projects come first."""
    containers = _by_scope()
    members = {member.scope: member for member in Record.objects.filter(scope__in=containers, federated_id=item_id)}
    return [(container, members[scope]) for scope, container in containers.items() if scope in members]


def _by_scope() -> dict[str, ProjectOrAssortment]:
    projects = {project_scope(each.identifier): each for each in Project.objects.all()}
    assortments = {assortment_scope(each.identifier): each for each in Assortment.objects.select_related("project")}
    return {**projects, **assortments}
