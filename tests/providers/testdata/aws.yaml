# One resource a line. «a|b» is a before the edit, and b after it.
lan: {type: "aws:index:Vpc", properties: {cidrBlock: 10.0.0.0/16}}
base: {type: "aws:index:IamRole", properties: {name: base, assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}'}}
signer: {type: "aws:index:KmsKey"}
AcmCertificate: {type: "aws:index:AcmCertificate", properties: {domainName: «a|b».example, validationMethod: EMAIL}}
ApiGatewayApiKey: {type: "aws:index:ApiGatewayApiKey", properties: {name: key, value: «a|b»0123456789012345678901}}
CloudwatchEventRule: {type: "aws:index:CloudwatchEventRule", properties: {name: «a|b», scheduleExpression: rate(1 hour)}}
CloudwatchLogGroup: {type: "aws:index:CloudwatchLogGroup", properties: {name: «a|b»}}
CloudwatchMetricAlarm: {type: "aws:index:CloudwatchMetricAlarm", properties: {alarmName: «a|b», comparisonOperator: LessThanThreshold, evaluationPeriods: 1, metricName: load, namespace: app, period: 60, statistic: Sum}}
DbParameterGroup: {type: "aws:index:DbParameterGroup", properties: {name: tuned, family: postgres«15|16»}}
DynamodbTable: {type: "aws:index:DynamodbTable", properties: {name: orders, billingMode: PAY_PER_REQUEST, hashKey: «a|b», attributes: [{name: «a|b», type: S}]}}
EbsVolume: {type: "aws:index:EbsVolume", properties: {availabilityZone: us-east-1«a|b», size: 1}}
EcrRepository: {type: "aws:index:EcrRepository", properties: {name: images, encryptionConfigurations: [{encryptionType: «AES256|KMS»}]}}
EcsCluster: {type: "aws:index:EcsCluster", properties: {name: «a|b»}}
EcsTaskDefinition: {type: "aws:index:EcsTaskDefinition", properties: {family: web, containerDefinitions: '[{"name":"web","image":"web:«1|2»","memory":64}]'}}
EfsFileSystem: {type: "aws:index:EfsFileSystem", properties: {encrypted: «false|true»}}
IamInstanceProfile: {type: "aws:index:IamInstanceProfile", properties: {name: profile, path: /«a|b»/}}
IamPolicy: {type: "aws:index:IamPolicy", properties: {name: read, description: «a|b», policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'}}
IamRole: {type: "aws:index:IamRole", properties: {name: app, path: /«a|b»/, assumeRolePolicy: "${base.assumeRolePolicy}"}}
IamRolePolicy: {type: "aws:index:IamRolePolicy", properties: {name: «a|b», role: base, policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'}, options: {dependsOn: ["${base}"]}}
Instance: {type: "aws:index:Instance", properties: {ami: ami-12c6146b, instanceType: t3.micro, availabilityZone: us-east-1«a|b»}}
KinesisStream: {type: "aws:index:KinesisStream", properties: {name: «a|b», shardCount: 1}}
KmsAlias: {type: "aws:index:KmsAlias", properties: {name: alias/«a|b», targetKeyId: "${signer.keyId}"}}
KmsKey: {type: "aws:index:KmsKey", properties: {customerMasterKeySpec: «SYMMETRIC_DEFAULT|RSA_2048», keyUsage: «ENCRYPT_DECRYPT|SIGN_VERIFY»}}
LaunchTemplate: {type: "aws:index:LaunchTemplate", properties: {name: template-«a|b», instanceType: t3.micro}}
LbTargetGroup: {type: "aws:index:LbTargetGroup", properties: {name: web, port: «80|443», protocol: «HTTP|HTTPS», vpcId: "${lan.id}"}}
Route53Zone: {type: "aws:index:Route53Zone", properties: {name: «a|b».example}}
SecretsmanagerSecret: {type: "aws:index:SecretsmanagerSecret", properties: {name: «a|b»}}
SecurityGroup: {type: "aws:index:SecurityGroup", properties: {name: web, description: «a|b», vpcId: "${lan.id}"}}
SnsTopic: {type: "aws:index:SnsTopic", properties: {name: news«|.fifo», fifoTopic: «false|true»}}
SqsQueue: {type: "aws:index:SqsQueue", properties: {name: jobs«|.fifo», fifoQueue: «false|true»}}
SsmParameter: {type: "aws:index:SsmParameter", properties: {name: «a|b», type: String, value: text}}
Subnet: {type: "aws:index:Subnet", properties: {vpcId: "${lan.id}", cidrBlock: 10.0.«1|2».0/24}}
Vpc: {type: "aws:index:Vpc", properties: {cidrBlock: 10.«1|2».0.0/16}}
# Properties that the provider accepts only together.
indexed: {type: "aws:index:DynamodbTable", properties: {name: indexed, billingMode: PAY_PER_REQUEST, hashKey: id, rangeKey: at, attributes: [{name: id, type: S}, {name: at, type: S}, {name: «a|b», type: N}], localSecondaryIndices: [{name: by-«a|b», rangeKey: «a|b», projectionType: ALL}]}}
ranged: {type: "aws:index:DynamodbTable", properties: {name: ranged, billingMode: PAY_PER_REQUEST, hashKey: id, «|rangeKey: at, »attributes: [{name: id, type: S}«|, {name: at, type: S}»]}}
prefixed: {type: "aws:index:CloudwatchLogGroup", properties: {«name|namePrefix»: prefixed}}
function: {type: "aws:index:LbTargetGroup", properties: {name: function, «port: 80, protocol: HTTP, vpcId: "${lan.id}"|targetType: lambda»}}
scripted: {type: "aws:index:Instance", properties: {ami: ami-12c6146b, instanceType: t3.micro, userData: «a|b», userDataReplaceOnChange: true}}
opened: {type: "aws:index:SecurityGroupRule", properties: {securityGroupId: "${lan.defaultSecurityGroupId}", type: ingress, protocol: tcp, fromPort: 80, toPort: 80, «cidrBlocks: [10.0.0.0/8]|self: true»}}
moved: {type: "aws:index:SsmParameter", properties: {name: moved, type: String, value: text«|, region: eu-west-1»}}
# What depends on a replaced resource, which is deleted last or first.
table: {type: "aws:index:RouteTable", properties: {vpcId: "${Vpc.id}"}}
stream: {type: "aws:index:CloudwatchLogStream", properties: {name: app, logGroupName: "${CloudwatchLogGroup.name}"}}
first: {type: "aws:index:Vpc", properties: {cidrBlock: 10.«3|4».0.0/16}, options: {deleteBeforeReplace: true}}
inside: {type: "aws:index:SecurityGroup", properties: {name: inside, vpcId: "${first.id}"}}
