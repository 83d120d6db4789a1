// The same program as tests/internal/fixture/program.
const pulumi = require("@pulumi/pulumi");

const store = (name, opts) => new pulumi.CustomResource("native:index:Store", name, {}, { version: "1.0.0", ...opts });

module.exports = async () => {
  const hook = new pulumi.ResourceHook("note", (args) => console.log("hook ran for", args.name));
  const group = new pulumi.ComponentResource("my:index:Group", "group", {}, { protect: true });
  const db = store("db", { hooks: { afterCreate: [hook] } });
  const child = store("child", { parent: db });
  await Promise.all([
    store("grandchild", { parent: child }),
    store("own-child", { parent: db, protect: true }),
    store("db-own", { protect: true }),
    store("db-in-group", { parent: group }),
  ].map((r) => r.urn.promise()));

  pulumi.runtime.registerResourceTransform(({ name, opts }) => {
    if (name === "db-set" || name === "db-dropped") {
      return { props: { label: "transformed" }, opts: { ...opts, protect: name === "db-set" } };
    }
  });
  store("db-set");
  store("db-dropped", { protect: true });
  store("late-child", { parent: db });
  new pulumi.ComponentResource("kit:index:Kit", "kit", {}, {}, true);
};
