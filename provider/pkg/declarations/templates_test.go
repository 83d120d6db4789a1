package declarations_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const cloudFormation = `AWSTemplateFormatVersion: 2010-09-09
Parameters:
  Stage: {Type: String, Default: prod}
  Paging: {Type: String, Default: "on"}
  Prefix: {Type: String, Default: shop}
  Memory: {Type: Number, Default: 128}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
  Pages: !Equals [!Ref Paging, "on"]
Resources:
  Alerts: {Type: "AWS::SNS::Topic", Condition: Pages}
  Routes: {Type: "AWS::EC2::RouteTable"}
  Hook: {Type: "Custom::Hook"}
  Fn::ForEach::Topics: [Name, [a, b], {"Topic${Name}": {Type: "AWS::SNS::Topic"}}]
  Users:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub ${Prefix}-users
      BillingMode: PROVISIONED
  Audit: {Type: "AWS::Logs::LogGroup", Condition: IsProd, Properties: {RetentionInDays: 90}}
  Files: {Type: "AWS::S3::Bucket", DeletionPolicy: Retain, Properties: {BucketName: files}}
  Kept: {Type: "AWS::S3::Bucket", UpdateReplacePolicy: Retain, Properties: {BucketName: kept}}
`

const heat = `heat_template_version: 2018-08-31
parameters:
  stage: {type: string, default: prod}
  image: {type: string, default: debian}
  nodes: {type: number, default: 3}
  flavor: {type: string, default: small}
conditions:
  is_prod: {equals: [{get_param: stage}, prod]}
resources:
  net: {type: "OS::Neutron::Net"}
  data: {type: "OS::Cinder::Volume", properties: {size: 1}}
  kept: {type: "OS::Cinder::Volume", deletion_policy: Retain}
  files: {type: "OS::Swift::Container", condition: is_prod, properties: {name: files}}
  server: {type: "OS::Nova::Server", properties: {image: {get_param: image}, flavor: {get_param: flavor}}}
  disks: {type: "OS::Heat::ResourceGroup", properties: {count: {get_param: nodes}, resource_def: {type: "OS::Cinder::Volume"}}}
`

// An edit replaces a text in the template, or sets a parameter.
type edit struct {
	from, to         string
	parameter, value string
	wipes            bool
}

var cloudFormationEdits = []edit{
	{from: "  Users:", to: "  People:", wipes: true},
	{from: "AWS::DynamoDB::Table", to: "AWS::DynamoDB::GlobalTable", wipes: true},
	{from: "-users", to: "-people", wipes: true},
	{from: "  Users:", to: "  Users:\n    Condition: IsProd", wipes: true},
	{from: "Condition: IsProd", to: "Condition: Pages", wipes: true},
	{from: "Stage, prod]", to: "Stage, live]", wipes: true},
	{from: "Default: prod", to: "Default: test", wipes: true},
	{from: "RetentionInDays: 90", to: "RetentionInDays: 7", wipes: true},
	{from: "BucketName: files", to: "BucketName: other", wipes: true},
	{parameter: "Stage", value: "test", wipes: true},
	{parameter: "Prefix", value: "store", wipes: true},
	{from: "  Alerts:", to: "  #"},
	{from: "  Routes:", to: "  #"},
	{from: "  Hook:", to: "  #"},
	{from: "  Files:", to: "  #"},
	{from: "Resources:", to: "Resources:\n  Jobs: {Type: 'AWS::SQS::Queue'}"},
	{from: "PROVISIONED", to: "PAY_PER_REQUEST"},
	{from: "!Sub ${Prefix}-users", to: `{"Fn::Sub": "${Prefix}-users"}`},
	{from: "Condition: IsProd, ", to: ""},
	{from: "RetentionInDays: 90", to: ""},
	{from: "BucketName: kept", to: "BucketName: other"},
	{parameter: "Stage", value: "prod"},
	{parameter: "Paging", value: "off"},
	{parameter: "Memory", value: "256"},
}

var heatEdits = []edit{
	{from: "  data:", to: "  #", wipes: true},
	{from: "OS::Nova::Server", to: "OS::Heat::None", wipes: true},
	{from: "name: files", to: "name: other", wipes: true},
	{from: "properties: {size: 1}", to: "condition: is_prod", wipes: true},
	{from: "stage}, prod]", to: "stage}, live]", wipes: true},
	{parameter: "stage", value: "test", wipes: true},
	{parameter: "image", value: "ubuntu", wipes: true},
	{parameter: "nodes", value: "2", wipes: true},
	{from: "  net:", to: "  #"},
	{from: "  kept:", to: "  #"},
	{from: "size: 1", to: "size: 2"},
	{from: "resources:", to: "resources:\n  more: {type: 'OS::Cinder::Volume'}"},
	{parameter: "nodes", value: "4"},
	{parameter: "flavor", value: "large"},
}

type properties = map[string]any

func templateUpdates(t *testing.T) (all []update) {
	t.Helper()
	edited := func(token, template string, edits []edit, with func(template string) properties) {
		for _, e := range edits {
			require.Contains(t, template, e.from)
			news := with(strings.Replace(template, e.from, e.to, 1))
			if e.parameter != "" && token == "aws-native:cloudformation:StackSet" {
				news["parameters"] = []any{properties{"parameterKey": e.parameter, "parameterValue": e.value}}
			} else if e.parameter != "" {
				news["parameters"] = properties{e.parameter: e.value}
			}
			all = append(all, update{token, with(template), news, e.wipes})
		}
	}
	body := func(template string) properties { return properties{"templateBody": template} }
	const topic = `{"Resources": {"Alerts": {"Type": "AWS::SNS::Topic"}}}`
	for _, token := range []string{
		"aws:cloudformation/stackSet:StackSet", "aws:index/cloudformationStack:CloudformationStack", "aws-native:cloudformation:StackSet",
	} {
		edited(token, cloudFormation, cloudFormationEdits, body)
		all = append(all,
			update{token, body(cloudFormation), body(topic), true},
			update{token, body(topic), body(cloudFormation), false},
			update{token, properties{"templateBody": cloudFormation, "templateUrl": "a"}, properties{"templateUrl": "b"}, true},
			update{token, properties{"templateBody": cloudFormation, "templateUrl": "a"}, properties{"templateUrl": "a"}, false},
			update{token, properties{"templateBody": topic, "templateUrl": "a"}, properties{"templateUrl": "b"}, false},
			update{token, properties{"templateUrl": "a"}, properties{"templateUrl": "b"}, true},
			update{token, properties{"templateUrl": "a"}, body(topic), true})
	}

	const stack = "openstack:orchestration/stackV1:StackV1"
	options := func(key, value string) properties { return properties{"templateOpts": properties{key: value}} }
	edited(stack, heat, heatEdits, func(template string) properties { return options("Bin", template) })
	return append(all,
		update{stack, options("Bin", heat), options("URL", "a"), true},
		update{stack, options("URL", "a"), options("URL", "b"), true})
}

// CloudFormation takes 500 entries in one template, which must fit within the limit on a condition's cost.
func TestTheLargestTemplateAsksNothing(t *testing.T) {
	tables := properties{}
	for i := range 500 {
		tables[fmt.Sprint("T", i)] = properties{"Type": "AWS::DynamoDB::Table", "Properties": properties{"TableName": fmt.Sprint("t", i)}}
	}
	large, err := json.MarshalIndent(properties{"Resources": tables}, "", "\t")
	require.NoError(t, err)
	u := update{token: "aws:cloudformation/stack:Stack", olds: properties{"templateBody": string(large)}, news: properties{"templateBody": string(large) + "\n"}}
	assert.False(t, u.isWipeUnder(parse(t, "aws")))
}
