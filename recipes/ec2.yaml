# One server on Amazon EC2 for each name. EC2 enforces ClientToken; a tag lets us look as well.
with:
  region: {required: true, pattern: "[a-z0-9-]+", expected: a region such as eu-west-1}
  access_key: {required: true}
  secret_key: {required: true}
  session_token: {}
  url: {type: url, default: "https://ec2.{{with.region}}.amazonaws.com"}

# RunInstances has a bucket of five requests, which fills by two a second.
rate: 5/2500ms

let:
  auth:
    sigv4:
      service: ec2
      region: "{{with.region}}"
      access_key: "{{with.access_key}}"
      secret_key: "{{with.secret_key}}"
      session_token: "{{with.session_token?}}"
  version: "2016-11-15"
  xml: {item: item}
  verdicts:
    throttled:
      - status: 400-599
        body:
          /Response/Errors/Error/Code:
            one_of: [RequestLimitExceeded, EC2ThrottledException, BandwidthLimitExceeded, Throttling,
                     ThrottlingException, RequestThrottled]
      - status: 400-599
        body:
          /Response/Errors/Error/Code:
            one_of: [InsufficientInstanceCapacity, InsufficientReservedInstanceCapacity, InsufficientHostCapacity,
                     InsufficientVolumeCapacity, InsufficientAddressCapacity, InsufficientCapacity]
        explain: EC2 has no room for it now; retry later, or choose another type or subnet
    denied:
      - {status: 401, explain: "check the keys, the region and this machine's clock"}
      - {status: 403, explain: "the keys need ec2:RunInstances, ec2:CreateTags and ec2:DescribeInstances"}
      - status: 400
        body:
          /Response/Errors/Error/Code:
            one_of: [AuthFailure, UnauthorizedOperation, RequestExpired, Blocked, OptInRequired,
                     PendingVerification, AccountDisabled, IncompleteSignature, InvalidClientTokenId,
                     MissingAuthenticationToken]
    unknown:
      - status: 400
        body:
          /Response/Errors/Error/Code: {one_of: [IdempotentParameterMismatch, IdempotentInstanceTerminated]}
        explain: EC2 has had this operation's token before, so its instance may exist or have ended

intents:
  run_instance:
    description: Launch one EC2 instance from an image, and wait until it runs. The subject is its name.
    per_subject: once
    steps:
      - name: launch
        routes:
          - name: api
            http:
              url: "{{with.url}}/"
              auth: "{{let.auth}}"
              form:
                Action: RunInstances
                Version: "{{let.version}}"
                ClientToken: "{{op.key}}"
                ImageId: "{{content.image}}"
                InstanceType: "{{content.type}}"
                MinCount: 1
                MaxCount: 1
                KeyName: "{{content.key_name?}}"
                SubnetId: "{{content.subnet?}}"
                SecurityGroupId.1: "{{content.security_group?}}"
                TagSpecification.1.ResourceType: instance
                TagSpecification.1.Tag.1.Key: Name
                TagSpecification.1.Tag.1.Value: "{{op.subject}}"
                TagSpecification.1.Tag.2.Key: onceward-op
                TagSpecification.1.Tag.2.Value: "{{op.key}}"
            # AWS keeps a token for at least 24 hours after its instance has ended.
            contract: {key: {scope: "ec2-{{with.region}}", lifetime: 24h}}
            xml: "{{let.xml}}"
            result: {id: /RunInstancesResponse/instancesSet/0/instanceId}
            verdicts: "{{let.verdicts}}"
        # EC2's reads lag behind its writes, so no match proves nothing.
        lookup:
          http:
            method: POST
            url: "{{with.url}}/"
            auth: "{{let.auth}}"
            form:
              Action: DescribeInstances
              Version: "{{let.version}}"
              Filter.1.Name: "tag:onceward-op"
              Filter.1.Value.1: "{{op.key}}"
              MaxResults: 1000
          xml: "{{let.xml}}"
          paging: {token: /DescribeInstancesResponse/nextToken, parameter: NextToken}
          items: /DescribeInstancesResponse/reservationSet
          ask_first: true
          match: {/instancesSet/0/tagSet: {contains: {key: onceward-op, value: "{{op.key}}"}}}
          result: {id: /instancesSet/0/instanceId}
          verdicts: "{{let.verdicts}}"
    verify:
      readback:
        http:
          method: POST
          url: "{{with.url}}/"
          auth: "{{let.auth}}"
          form: {Action: DescribeInstances, Version: "{{let.version}}", InstanceId.1: "{{result.id}}"}
        xml: "{{let.xml}}"
        expect:
          /DescribeInstancesResponse/reservationSet/0/instancesSet/0/instanceState/name: running
          /DescribeInstancesResponse/reservationSet/0/instancesSet/0/instanceType: "{{content.type}}"
        verdicts: "{{let.verdicts}}"
    doctor:
      - http:
          method: POST
          url: "{{with.url}}/"
          auth: "{{let.auth}}"
          form: {Action: DescribeInstances, Version: "{{let.version}}", MaxResults: 5}
        xml: "{{let.xml}}"
        verdicts: "{{let.verdicts}}"
