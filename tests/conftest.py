import pytest
from django.contrib.auth.models import Group, User


def member_of(group):
    """A user named after the group, whose password is "password"."""
    user = User.objects.create_user(group.lower(), password="password")
    user.groups.add(Group.objects.get_or_create(name=group)[0])
    return user


@pytest.fixture
def viewer(db):
    return member_of("Viewer")


@pytest.fixture
def operator(db):
    return member_of("Operator")


@pytest.fixture
def admin(db):
    return member_of("Admin")
