"""The same program as tests/internal/fixture/program, with what the Python host does before it."""

import asyncio
import os

import pulumi
from pulumi import ResourceOptions


def store(name, **opts):
    return pulumi.CustomResource("native:index:Store", name, {}, ResourceOptions(version="1.0.0", **opts))


def transform(args):
    if args.name == "late-child":
        assert args.opts.protect is None, "the transform sees a protect that the program never set"
    if args.name not in ("db-set", "db-dropped"):
        return None
    args.opts.protect = args.name == "db-set"
    return pulumi.ResourceTransformResult({"label": "transformed"}, args.opts)


def program():
    hook = pulumi.ResourceHook("note", lambda args: print("hook ran for", args.name, flush=True))
    group = pulumi.ComponentResource("my:index:Group", "group", {}, ResourceOptions(protect=True))
    db = store("db", hooks=pulumi.ResourceHookBinding(after_create=[hook]))
    child = store("child", parent=db)
    store("grandchild", parent=child)
    store("own-child", parent=db, protect=True)
    store("db-own", protect=True)
    store("db-in-group", parent=group)

    pulumi.runtime.register_resource_transform(transform)  # It waits for the resources above.
    store("db-set")
    store("db-dropped", protect=True)
    store("late-child", parent=db)
    pulumi.ComponentResource("kit:index:Kit", "kit", {}, remote=True)


async def main():
    project, stack, monitor, engine = (
        os.environ["PULUMI_" + name] for name in ("PROJECT", "STACK", "MONITOR", "ENGINE")
    )
    dry_run = os.environ["PULUMI_DRY_RUN"] == "true"
    pulumi.runtime.configure(pulumi.runtime.Settings(project, stack, monitor, engine, dry_run=dry_run))
    await pulumi.runtime.run_in_stack(program)


asyncio.run(main())
